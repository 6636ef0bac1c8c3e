"""Requests to VecDyn: one host, one connection and at most five requests a second."""

import hashlib
import io
import json
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import sleep
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from reportgen.config.urls import shown
from reportgen.errors import InputError, RunError
from reportgen.locks import locked
from reportgen.sources.cache import cache_folder
from reportgen.sources.http import Client, cache_errors

Parsed = TypeVar("Parsed")
DEFAULT_URL = "https://vectorbyte.crc.nd.edu/portal/api/"
REQUESTS_IN_WINDOW = 5
# A little over a second, so that requests which are delayed on the way still arrive within the rate.
WINDOW_SECONDS = 1.1
LARGEST_JSON = 50_000_000


def base_url() -> str:
    url = os.environ.get("REPORTGEN_VECDYN_URL", "").strip() or DEFAULT_URL
    if re.match(r"https?://[\w\[]", shown(url)):
        return url.rstrip("/") + "/"
    raise InputError(f"REPORTGEN_VECDYN_URL is not an http(s) address. Unset it to use {DEFAULT_URL}")


def service_folder() -> Path:
    """This server's part of the cache: a mirror's dataset 635 need not be VecDyn's."""
    return cache_folder() / "vecdyn" / hashlib.sha256(shown(base_url()).encode()).hexdigest()[:12]


class Service(Client):
    one_host = True

    def send(self, *arguments: Any, **keywords: Any) -> Any:
        """Every request comes through here, retries and redirects too."""
        _wait_for_turn(service_folder())
        return super().send(*arguments, **keywords)

    def url(self, path: str, **query: str | int) -> str:
        """The API's own links lead down to http, so every address is built here."""
        return f"{base_url()}{path}/?{urlencode(query, quote_via=quote)}"

    def json(self, path: str, parse: Callable[[Any], Parsed], what: str, /, **query: str | int) -> Parsed:
        """What `parse` makes of JSON in which fractions keep their spelling. `what` names it in a message."""
        self.copy(self.url(path, format="json", **query), sink := io.BytesIO(), LARGEST_JSON)
        content = sink.getvalue()
        try:
            body = json.loads(content, parse_float=str, parse_constant=str)
        except (ValueError, RecursionError):
            found = "a web page" if content.lstrip().startswith(b"<") else "incomplete or unreadable data"
            raise self.unexpected(path, found) from None
        try:
            return parse(body)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise self.unexpected(path, f"{what} of an unknown shape") from None

    def unexpected(self, path: str, found: str) -> RunError:
        return RunError(f"VecDyn ({shown(base_url())}{path}/) answered with {found}. Try again later.")


def _wait_for_turn(folder: Path) -> None:
    """The latest requests' times are kept on disk, so that the processes of a batch share one allowance."""
    record = folder / "requests.txt"
    with cache_errors(), locked(folder / "requests.lock", "taking its turn at VecDyn"):
        times: list[float] = []
        with suppress(FileNotFoundError, ValueError):
            times = [float(word) for word in record.read_text().split()]
        if len(times) >= REQUESTS_IN_WINDOW:
            wait = times[-REQUESTS_IN_WINDOW] + WINDOW_SECONDS - time.time()
            sleep(min(max(0.0, wait), WINDOW_SECONDS))
        record.write_text(" ".join(map(str, [*times, time.time()][-REQUESTS_IN_WINDOW:])))
