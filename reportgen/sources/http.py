"""Downloads that are whole or fail: timeouts, bounded retries, verified TLS and safe redirects.

Messages never quote the libraries' exceptions, whose text holds the URL with its password and query.
"""

import logging
import os
import re
import shutil
import ssl
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from http.client import responses
from pathlib import Path
from tempfile import TemporaryFile
from time import sleep
from typing import IO, Any
from urllib.parse import urljoin, urlsplit

import requests
import truststore
import urllib3
from requests.adapters import HTTPAdapter

from reportgen.config.urls import shown
from reportgen.errors import InputError, RunError
from reportgen.sources.cache import cache_folder
from reportgen.version import VERSION

log = logging.getLogger("reportgen")

CONNECT_SECONDS = 10.0
READ_SECONDS = 30.0
BACK_OFFS = (1.0, 2.0, 4.0)
LONGEST_RETRY_AFTER = 60.0
SLOWEST_BYTES_A_SECOND = 1000
PASSING_STATUSES = frozenset({408, 429, 500, 502, 503, 504})
SPARE_SECONDS = 24 * 3600
"""Long enough for any run that was given a file to have finished with it."""


class DownloadError(RunError):
    """The server answered with this status in place of 200 or, where it is 0, gave no whole answer."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class _SetbackError(Exception):
    """A failed attempt that another might get past. The message continues "the server …"."""

    def __init__(self, what: str, *, status: int = 0, wait: float = 0.0, stalled: bool = False) -> None:
        super().__init__(what)
        self.status, self.wait, self.stalled = status, wait, stalled


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a path beside `target` to write to. It replaces `target` in one step if the block succeeds."""
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    with cache_errors():
        target.parent.mkdir(parents=True, exist_ok=True)
        remove_abandoned(target.parent.glob(".*.part"))
    try:
        yield draft
        with cache_errors():
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def remove_abandoned(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > SPARE_SECONDS:
                path.unlink()


class Client(requests.Session):
    """`name` is what messages call the URL, where a part of it other than its password and query is secret."""

    one_host = False

    def __init__(self, ca_bundle: Path | None = None, *, name: str = "") -> None:
        super().__init__()
        self._name, self.max_redirects = name, 10
        self.headers["User-Agent"] = f"reportgen/{VERSION} (time-series reports)"
        self.hooks["response"].append(self._check_redirect)
        adapter = _Adapter(ca_bundle)
        self.mount("https://", adapter)
        self.mount("http://", adapter)

    def download(self, url: str, target: Path, limit: int) -> None:
        """Save at most `limit` bytes. `target` keeps its old content unless the whole body arrives."""
        with self, cache_errors():
            target.parent.mkdir(parents=True, exist_ok=True)
            # The file has no name, so a run that is killed while it waits leaves nothing.
            with TemporaryFile(dir=target.parent) as body:
                self.copy(url, body, limit)
                body.seek(0)
                with replacing(target) as draft, draft.open("wb") as sink:
                    shutil.copyfileobj(body, sink)

    def copy(
        self,
        url: str,
        sink: IO[bytes],
        limit: int,
        *,
        patience: float = 1.0,
        received: Callable[[int], object] = bool,
    ) -> bool:
        """Write the body to `sink`, afresh on each attempt. `patience` multiplies the read timeout.

        Says whether the server marked where the body ends. If not, a cut looks like the end.
        """
        name = self._name or shown(url)

        def attempt() -> bool:
            sink.seek(0)
            sink.truncate()
            timeouts = CONNECT_SECONDS, (timeout := READ_SECONDS * patience)
            with _explained(name), self.get(url, stream=True, timeout=timeouts) as reply:
                _check_status(name, reply)
                stated, started = reply.raw.length_remaining, time.monotonic()
                _check_size(name, stated or 0, limit)
                while chunk := reply.raw.read1(1 << 20, decode_content=True):
                    _check_size(name, size := sink.tell() + len(chunk), limit)
                    if time.monotonic() - started > timeout + size / SLOWEST_BYTES_A_SECOND:
                        raise _SetbackError("sent its answer too slowly", stalled=True)
                    sink.write(chunk)
                    received(size)
                return stated is not None or reply.raw.chunked

        return _retried(attempt, name)

    def _check_redirect(self, response: requests.Response, **_: Any) -> None:
        if not response.is_redirect:
            return
        # Left open, requests would read a redirect's body into memory, however long it is.
        response.close()
        target = urljoin(response.url, response.headers["Location"])
        old, new = urlsplit(response.url), urlsplit(target)
        same_server = new.hostname == old.hostname and new.port == old.port
        if self.one_host and not same_server:
            why = f"another host, {new.hostname}"
        elif new.scheme != "https" and not (same_server and new.scheme == old.scheme):
            why = "an address that is not https"
        else:
            return
        raise RunError(f"{self._name or shown(response.url)} redirects to {why}, which was not followed.")


def _retried(attempt: Callable[[], bool], name: str) -> bool:
    """urllib3's own `Retry` ends with the headers, and so would not try again for a body that breaks off."""
    back_offs, stalls = iter(BACK_OFFS), 0
    while True:
        try:
            return attempt()
        except _SetbackError as setback:
            back_off = next(back_offs, None)
            stalls += setback.stalled
            # A stall has already cost a whole timeout, so it gets one more attempt only.
            if back_off is None or stalls > 1 or setback.wait > LONGEST_RETRY_AFTER:
                message = f"Could not download {name}: the server {setback}. Try again later."
                raise DownloadError(message, setback.status) from None
            wait = max(back_off, setback.wait)
            log.info("%s %s; trying again in %.0f s", name, setback, wait)
            sleep(wait)


@contextmanager
def cache_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(
            f"Could not use the download cache, {cache_folder()}: {error.strerror or error}. "
            "Make room there, or set REPORTGEN_CACHE to a folder that you can write to."
        ) from error


class _Adapter(HTTPAdapter):
    def __init__(self, ca_bundle: Path | None) -> None:
        super().__init__()
        self._context = _trusting(ca_bundle)

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        host, pool = super().build_connection_pool_key_attributes(request, verify, cert)
        # requests loads its own roots into this context, so the user's certificates add to them.
        return host, {**pool, "ssl_context": self._context}


def _trusting(ca_bundle: Path | None) -> ssl.SSLContext:
    """The system's trust store, where a workplace puts its proxy's certificate, and the user's own file."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if ca_bundle is None:
        return context
    try:
        context.load_verify_locations(ca_bundle)
    except OSError as error:
        found = "holds no PEM certificate" if isinstance(error, ssl.SSLError) else "cannot be read"
        raise InputError(f"source.ca_bundle: {ca_bundle.name} {found}. Name a PEM file of certificates.") from None
    return context


def _check_status(name: str, response: requests.Response) -> None:
    status = response.status_code
    what = f"answered {status} {responses.get(status, '')}".strip()
    if status in PASSING_STATUSES:
        try:
            wait = urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
        except urllib3.exceptions.InvalidHeader:
            wait = 0.0
        asked = f" and asked for a pause of {wait:.0f} s" if wait > LONGEST_RETRY_AFTER else ""
        raise _SetbackError(what + asked, status=status, wait=wait)
    if status == 407:
        raise _proxy_refusal(name, status)
    if status != 200:
        advice = "Check the address, and that it opens without signing in."
        raise DownloadError(f"Could not download {name}: the server {what}. {advice}", status)


def _proxy_refusal(name: str, status: int) -> RunError:
    advice = (
        "Give it your user name and password, as http://USER:PASSWORD@HOST:PORT in HTTPS_PROXY and HTTP_PROXY."
        if status == 407
        else "Ask whoever runs the proxy to allow this address."
    )
    return RunError(
        f"Could not download {name}: the proxy answered {status} {responses.get(status, '')}. {advice}"
    )


def _check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{name} is larger than {limit / 1e6:,g} MB, the most that is downloaded.")


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Turn the libraries' exceptions into ours."""
    try:
        yield
    except requests.exceptions.SSLError as error:
        if "certificate" not in str(error).lower():
            raise _SetbackError("did not complete a secure connection") from None
        raise RunError(
            f"Could not verify the certificate of {name}. If the server omits its issuer's certificate, or "
            "a proxy signs with its own, save that certificate in a PEM file and name it in `source.ca_bundle` "
            "(for a search, --ca-bundle)."
        ) from None
    except requests.exceptions.ProxyError as error:
        tunnel = re.search(r"Tunnel connection failed: (\d+)", str(error))
        if tunnel and int(tunnel[1]) not in PASSING_STATUSES:
            raise _proxy_refusal(name, int(tunnel[1])) from None
        raise _SetbackError("could not be reached through the proxy") from None
    except (requests.Timeout, urllib3.exceptions.TimeoutError):
        raise _SetbackError("did not answer in time", stalled=True) from None
    except requests.TooManyRedirects:
        raise RunError(f"Could not download {name}: it redirects without end.") from None
    except requests.ConnectionError:
        raise _SetbackError("could not be reached") from None
    except ValueError:
        raise InputError(
            f"{name}, or a URL that it redirects to, is not a valid http(s) address. "
            "A password with / ? or # in it can be given as ${NAME}, from the environment."
        ) from None
    except (requests.RequestException, urllib3.exceptions.HTTPError):
        raise _SetbackError("broke off before the end of its answer") from None
