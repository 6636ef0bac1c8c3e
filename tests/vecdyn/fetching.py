"""Shorthand for the tests of fetching, and the faults that every layer must survive."""

from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq

from reportgen.config.source import SourceConfig
from reportgen.sources.cache import cache_folder
from reportgen.sources.vecdyn.datasets import fetch_datasets
from tests.vecdyn.standin import Reply, body, cut, edited, stall, status, web_page

SEARCH = {"search": "simulated marsh"}


def fetch(vecdyn=(3, 7), *, offline=False, force=False, folder=Path(), **keys):
    return fetch_datasets(SourceConfig(vecdyn=vecdyn, **keys), folder, offline=offline, force=force)


def rows_of(file):
    return pq.read_table(file.path).to_pylist()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


def cached():
    return {path: content for path, content in contents(cache_folder()).items() if path.name != "requests.txt"}


def _without_last_row(reply):
    header = reply.body[: reply.body.index(b"\r\n") + 2]
    return Reply(reply.body[: reply.body.rindex(reply.body[len(header) :][:20])])


MIDDLE = {"route": "json", "page": 2}
FAULTS = {
    "429": (status(429, Retry_After="3"), {}, "429 Too Many Requests"),
    "500": (status(500), {}, "500 Internal Server Error"),
    "500 for rows": (status(500), {"dataset": 3}, "500 Internal Server Error"),
    "503 for the CSV": (status(503), {"route": "csv"}, "503 Service Unavailable"),
    "403": (status(403), {}, "403 Forbidden"),
    "stall": (stall, {"route": "catalogue"}, "did not answer in time"),
    "stall in a body": (lambda reply: stall(cut(reply)), {"route": "catalogue"}, "did not answer in time"),
    "cut rows": (cut, {"dataset": 3}, "broke off"),
    "cut catalogue": (cut, {"route": "catalogue"}, "broke off"),
    "short CSV": (_without_last_row, {"route": "csv"}, "119 rows came, where VecDyn states 120"),
    "header alone": (body(b"species,sample_value\r\n"), {"route": "csv"}, "0 rows came"),
    "web page": (web_page, {}, "a web page"),
    "web page for rows": (web_page, {"dataset": 3}, "a web page"),
    "failing middle page": (status(500), MIDDLE, "500 Internal Server Error"),
    "missing middle page": (status(404), MIDDLE, "404 Not Found"),
    "cut page": (lambda reply: replace(cut(reply), framed=False), MIDDLE, "incomplete or unreadable data"),
    "short page": (edited(lambda page: {"results": page["results"][1:]}), MIDDLE, "page 2 of 3 has 49 rows"),
    "empty page": (edited(lambda _: {"results": []}), MIDDLE, "page 2 of 3 has 0 rows"),
    "empty results": (edited(lambda _: {"results": []}), {"route": "json"}, "page 1 of 3 has 0 rows"),
    "count changes": (edited(lambda _: {"count": 121}), MIDDLE, "count went from 120 to 121"),
    "count vanishes": (body({"results": []}), MIDDLE, "unknown shape"),
    "listed but no rows": (body({"count": 0}), {"route": "json"}, "no rows came, where VecDyn states 120"),
    "catalogue of another shape": (body([1]), {"route": "catalogue"}, "unknown shape"),
}  # fmt: skip


def switch_on(name, server, impatient):
    """Start one of `FAULTS`, and return words that the error must hold."""
    fault, where, words = FAULTS[name]
    if where.get("route") == "json":
        server.drop_csv_route()
    server.fail(fault, **where)
    if "stall" in name:
        # The timeout shrinks only once the faulty request has come, so a slow machine cannot fail an earlier one.
        server.fail(lambda reply: impatient(0.02) or status(503)(reply), times=1, **where)
    return words
