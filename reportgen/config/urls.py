"""URLs in a config: their `${NAME}` variables, and the forms of them that hold no secret."""

import os
import re
from urllib.parse import quote, unquote

from reportgen.errors import InputError

VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}", re.ASCII)
_PARTS = re.compile(r"(?P<scheme>[^:/?#]*:/+)?((?P<user>[^/?#]*)@)?(?P<host>[^/?#]*)(?P<path>[^?#;]*)")
_HOST = re.compile(rf"(\[[^\]]*\]|[^:\[]*)(:(\d*|{VARIABLE.pattern}))?")
_PARAMETER = re.compile(r"(?<=[?&;])(?:([^=&;]*)=)?([^&;]+)")
_SECRET_NAME = re.compile(
    r"(?i)(token|key|secret|pass(word|wd)?|pwd|sig(nature)?|auth|credentials?|session|(session|app)_?id)$"
)
_RANDOM = re.compile(r"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{20}")


def is_url(place: str) -> bool:
    """A mistyped scheme counts too, or a message about a missing file would show the password."""
    return bool(re.match(r"\s*[A-Za-z][\w+.-]+:/", place) or VARIABLE.match(place))


def shown(url: str) -> str:
    """A URL without its user, password, query and fragment. Its variables stay as they are written."""
    scheme, user, host, path = _parts(url).group("scheme", "user", "host", "path")
    # A password that holds a / ends the host early, and the rest of it passes for the path.
    if not _HOST.fullmatch(host) or ("@" in path and (user or ":" in host)):
        return f"{scheme or ''}…"
    return f"{(scheme or '').lower()}{host}{path}"


def shown_target(target: str) -> str:
    return shown(target) if is_url(target) else target


def shown_within(text: str) -> str:
    """A message that may quote URLs. One that is not the web's may be a recipient's, with a token for a host."""

    def cut(url: re.Match[str]) -> str:
        return shown(url[0]) if url[1].lower().endswith(("http", "https")) else f"{url[1]}://…"

    return re.sub(r"""([A-Za-z][\w+.-]+):/[^\s"]*[^\s"'.,:)\]}]""", cut, text)


def expanded(url: str) -> str:
    """A source's URL, ready to be asked for."""
    whole = substituted(url, f"The URL {shown(url)}")
    if not re.match("https?://", whole, re.IGNORECASE):
        raise InputError(f"{shown(url)} must be a URL that begins with http:// or https://.")
    return whole


def substituted(url: str, name: str) -> str:
    """With each variable's value. In a password or a parameter, characters such as @ and & are escaped."""

    def value(variable: re.Match[str]) -> str:
        found = os.environ.get(variable[1], "").strip()
        if not found:
            raise InputError(
                f"{name} needs the environment variable {variable[1]}, which is not set. "
                "Set it where reportgen runs: a scheduler does not read your shell's profile."
            )
        escaped = variable.start() < _parts(url).end("user") or url[: variable.start()].endswith("=")
        return quote(found, safe="%:", errors="surrogateescape") if escaped else found

    if "${" in VARIABLE.sub("", url):
        raise InputError(f"{name} has a malformed variable. Write ${{NAME}}, in letters, digits or _.")
    return VARIABLE.sub(value, url).strip()


def with_variables(url: str, secrets: dict[str, str]) -> str:
    """The URL with a variable in place of each password and token, which `secrets` gains.

    The names hold the host, so that one server's token is never sent to another. A fragment is never
    sent at all, and is left out.
    """
    parts = _parts(url)

    def hide(what: str, secret: str) -> str:
        if VARIABLE.search(secret):
            return secret
        name = "_".join(re.findall("[A-Z0-9]+", f"reportgen {parts['host'].split(':')[0]} {what}".upper()))
        while secrets.setdefault(name, secret) != secret:
            name += "_2"
        return f"${{{name}}}"

    def parameter(found: re.Match[str]) -> str:
        name, value = found[1] or "", found[2]
        secret = _SECRET_NAME.search(name) or (_RANDOM.search(value) and not name.lower().endswith("id"))
        return found[0].removesuffix(value) + hide(name or "token", value) if secret else found[0]

    front = url[: parts.end()]
    if parts["user"]:
        user, _, password = parts["user"].partition(":")
        user = hide("user", user) if not password or _RANDOM.search(user) else user
        login = f"{user}:{password and hide('password', password)}" if ":" in parts["user"] else user
        front = front[: parts.start("user")] + login + front[parts.end("user") :]
    return front + _PARAMETER.sub(parameter, url[parts.end() :].partition("#")[0])


def without_passwords(url: str) -> str:
    """What may be hashed for others to see. A token cannot be guessed from its hash, but a password can."""
    return re.sub(r"(?i)(?<=//)[^/?#]*@|(pass|pwd)\w*=[^&]*|#.*", "", url)


def secrets_of(url: str) -> set[str]:
    """The texts that a server might quote back."""
    secrets = {name: os.environ.get(name, "").strip() for name in VARIABLE.findall(url)}
    with_variables(expanded(url), secrets)
    return {form for value in secrets.values() for form in (value, unquote(value))}


def _parts(url: str) -> re.Match[str]:
    parts = _PARTS.match(url)
    assert parts, "every part is optional"
    return parts
