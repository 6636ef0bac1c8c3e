"""The user's own files that a report needs (logo, font, templates, pictures), held in memory under safe names."""

import re
from base64 import b64encode
from collections.abc import Iterator
from mimetypes import MimeTypes
from pathlib import Path, PurePosixPath

from reportgen.config.report import BUILT_IN, ReportConfig
from reportgen.errors import InputError

Assets = dict[str, bytes]
LARGEST_ASSET = 50_000_000
ENDINGS = {"logo": (".png", ".jpg", ".jpeg", ".svg"), "font": (".ttf", ".otf"), "outlines": (".geojson", ".json")}
# Text without Jinja's braces: a computed address cannot be known before the page is made.
LINKED_FILE = re.compile(
    r"""(\bsrc\s*=\s*["']|<link\b[^>]*?\bhref\s*=\s*["']|\burl\(\s*["']?)(?!data:|#)([^"'(){}<>]+)(?=["')])"""
)
INCLUDED_FILE = re.compile(r"""\{%[-+]?\s*(?:extends|include|import|from)\s+["']([^"']+)["']""")


def gather_assets(settings: ReportConfig, folder: Path) -> Assets:
    """Read the files that the config names, and those that its template links to or includes."""
    assets: Assets = {}
    for key, endings in ENDINGS.items():
        if given := getattr(settings, key):
            if not given.lower().endswith(endings):
                raise InputError(f"`report.{key}` is {given}, but it must end in {' or '.join(endings)}.")
            assets[asset_name(key, given)] = _read(folder / Path(given).expanduser(), f"`report.{key}`")
    if settings.template:
        path = folder / Path(settings.template).expanduser()
        content = assets[asset_name("template", settings.template)] = _read(path, "`report.template`")
        _gather_references(content, path.name, (path.parent, folder), assets)
    return assets


def asset_name(key: str, path: str) -> str:
    return f"{key}/{PurePosixPath(path.replace(chr(92), '/')).name}"


def linked_name(reference: str) -> str:
    """The asset behind a path in a template. A step upwards stays inside the run folder."""
    return "/".join(["linked", *(part.replace("..", "__") for part in PurePosixPath(reference).parts)])


def template_text(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"The template {name} is not UTF-8 text. Save it again with that encoding.") from None


def data_url(name: str, content: bytes) -> str:
    kind = MimeTypes().guess_type(name)[0] or "application/octet-stream"
    return f"data:{kind};base64,{b64encode(content).decode()}"


def _gather_references(content: bytes, name: str, folders: tuple[Path, Path], assets: Assets) -> None:
    for reference, included in _references(template_text(content, name)):
        if linked_name(reference) in assets:
            continue
        places = [folder / reference for folder in folders]
        path = next((place for place in places if place.is_file()), places[0]).resolve()
        relative = not re.match(r"[a-zA-Z][\w+.-]*:|/", reference)
        if not (relative and path.is_relative_to(folders[1].resolve())):
            raise InputError(
                f"The template {name} uses {reference}. A report reads nothing from the network or from outside "
                "the config's folder: copy the file into that folder and give its relative path."
            )
        found = assets[linked_name(reference)] = _read(path, f"the template {name}")
        if included:
            _gather_references(found, reference, folders, assets)


def _references(text: str) -> Iterator[tuple[str, bool]]:
    text = re.sub(r"(?s)\{#.*?#\}", "", text)
    yield from ((match[2], False) for match in LINKED_FILE.finditer(text))
    yield from (
        (name, True) for name in INCLUDED_FILE.findall(text) if not (BUILT_IN / name).is_file() or ".." in name
    )


def _read(path: Path, named_by: str) -> bytes:
    try:
        if path.stat().st_size > LARGEST_ASSET:
            raise InputError(f"{path}, named by {named_by}, is over the limit of {LARGEST_ASSET // 10**6} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}, named by {named_by}: {error.strerror}.") from None
