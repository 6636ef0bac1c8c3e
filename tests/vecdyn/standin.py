"""A stand-in for the VecDyn API on loopback, with made-up data and faults that can be switched on.

with StandIn({1: trap_rows(2020)}) as server:
    server.fail(status(500), route="csv", times=1)
    ...  # point REPORTGEN_VECDYN_URL at server.url
"""

import csv
import io
import json
import random
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

PAGE = 50
PERSONAL = {
    "contact_name": "Placeholder Contact",
    "collection_author_name": "Placeholder Collector",
    "submittedby": "Placeholder Submitter",
    "email": "contact@example.org",
    "contributoremail": "contributor@example.org",
}
CREDIT = {
    "citation": "Simulated citation",
    "doi": "10.0000/simulated",
    "dataset_license": "CC0",
    "contact_affiliation": "Simulated Mosquito District",
    "curatedbycitation": "Simulated Curator",
    "curatedbydoi": "10.0000/curated",
}


def trap_rows(year, weeks=20, sites=2, species=("Aedes albopictus", "Culex pipiens"), place="Simulated Marsh"):
    """A season of weekly one-night collections, with a row for every species."""
    draw = random.Random(f"{year} {place}")
    return [
        {
            "title": f"Mosquito surveillance in {place}, {year}",
            "sample_start_date": str(date(year, 5, 1) + timedelta(weeks=week)),
            "sample_end_date": str(date(year, 5, 2) + timedelta(weeks=week)),
            "species": name,
            "sample_value": str(draw.randrange(5 + 3 * min(week, weeks - week))),
            "sample_unit": "individuals",
            "sample_sex": "female",
            "sample_stage": "adult",
            "sample_location": f"Site {site + 1}",
            "sample_lat_dd": f"{10 + site / 100:.2f}",
            "sample_long_dd": "-30.50",
            "sampling_method": "light trap catch  (attractants:  carbon dioxide,visible light )",
            "sample_environment": None,
            "notes": f"Ask {PERSONAL['contact_name']} ({PERSONAL['email']}),\r\nwho has the “field” sheets",
            **CREDIT,
            **PERSONAL,
        }
        for week in range(weeks)
        for site in range(sites)
        for name in species
    ]


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


@dataclass(frozen=True)
class Request:
    route: str
    """`catalogue`, `csv`, `json` or `other`."""
    dataset: int | None
    page: int
    query: dict
    headers: dict
    time: float


@dataclass(frozen=True)
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    sent: int | None = None
    """Stop after this many bytes."""
    framed: bool = True
    """Whether to state the length."""
    stall: bool = False
    """Then keep the connection open in silence; with `sent` unset, send not even the headers."""
    drip: float = 0
    """Seconds between bytes."""


def status(code, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return lambda _: Reply(b"<h1>Error</h1>", code, headers)


def body(content):
    return lambda _: Reply(content if isinstance(content, bytes) else json.dumps(content).encode())


def edited(change):
    """A JSON reply, with the keys that `change` returns put in."""

    def fault(reply):
        content = json.loads(reply.body)
        return Reply(json.dumps(content | change(content)).encode())

    return fault


def cut(reply):
    return replace(reply, sent=len(reply.body) // 2)


def stall(reply):
    return replace(reply, stall=True)


web_page = body(b"<!DOCTYPE html>\n<html><body>Down for maintenance, back soon</body></html>")


@dataclass
class _Rule:
    fault: Callable[[Reply], Reply]
    times: float
    where: dict


class StandIn:
    def __init__(self, datasets=None, certificate=None):
        self.datasets = dict(datasets or {})
        """The rows by id."""
        self.listed = {}
        """Catalogue fields by id, in place of the true ones. `...` removes a field; None, the whole entry."""
        self.per_page = True
        """Whether `consistent_data` is decided for each page or for the dataset."""
        self.requests = []
        self.connections = 0
        self._rules = []
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.standin = self
        if certificate:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            certificate.configure_cert(context)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self._server.server_port}/portal/api/"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def fail(self, fault, times=float("inf"), **where):
        """Pass the replies to requests with these `Request` fields through `fault`. The newest rule wins."""
        self._rules.insert(0, _Rule(fault, times, where))

    def drop_csv_route(self):
        self.fail(status(404), route="csv")

    def mend(self):
        self._rules.clear()
        self.requests.clear()

    def downloaded(self):
        """The ids whose rows were asked for since the last call."""
        ids = sorted({request.dataset for request in self.requests if request.route in ("csv", "json")})
        self.requests.clear()
        return ids

    def answer(self, path, headers):
        parts = urlsplit(path)
        query = dict(parse_qsl(parts.query))
        rows = "csv" if query.get("return_as") == "csv" else "json"
        route = {"/portal/api/vecdynbyprovider/": "catalogue", "/portal/api/vecdyncsv/": rows}.get(parts.path)
        dataset = int(query["piids"]) if "piids" in query else None
        request = Request(route or "other", dataset, int(query.get("page", 1)), query, headers, time.monotonic())
        self.requests.append(request)
        reply = getattr(self, f"_{request.route}")(request)
        for rule in self._rules:
            if rule.times and all(getattr(request, name) == value for name, value in rule.where.items()):
                rule.times -= 1
                return rule.fault(reply)
        return reply

    def entry(self, number):
        rows = self.datasets[number]
        first = rows[0] if rows else {}
        return {
            "Id": number,
            "Title": first.get("title", f"Mosquito surveillance in Simulated Marsh, set {number}"),
            "SpeciesName": sorted({row["species"] for row in rows if row.get("species")}),
            "Years": sorted({row["sample_end_date"].strip("[]")[:4] for row in rows if "sample_end_date" in row}),
            "Collections": len({(row.get("sample_end_date"), row.get("sample_location")) for row in rows}),
            "ContactName": PERSONAL["contact_name"],
            "Tags": None,
            "row_count": len(rows),
            **PERSONAL,
            **{name: first.get(name) for name in CREDIT},
        }

    def csv(self, number):
        return as_csv(self.datasets[number])

    def _other(self, _):
        return Reply(status=404)

    def _catalogue(self, request):
        shown = [number for number in sorted(self.datasets) if self.listed.get(number, {}) is not None]
        entries = [self.entry(number) | self.listed.get(number, {}) for number in shown]
        entries = [{name: value for name, value in entry.items() if value is not ...} for entry in entries]
        words = request.query.get("keywords", "").lower().split()
        entries = [entry for entry in entries if all(word in str(entry).lower() for word in words)]
        results = entries[(request.page - 1) * PAGE :][:PAGE]
        if not results and (words or request.page > 1):
            return Reply(b'{"detail": "Not found."}', 404)
        # The real links lead down to http. This one leads nowhere, so a client that follows it fails.
        link = self.url + "never/" if request.page * PAGE < len(entries) else None
        data = {"count": len(entries), "next": link, "previous": None, "results": results}
        return Reply(json.dumps({"data": data, "ids": [entry["Id"] for entry in entries]}).encode())

    def _csv(self, request):
        return Reply(self.csv(request.dataset)) if self.datasets.get(request.dataset) else Reply(status=404)

    def _json(self, request):
        rows = self.datasets.get(request.dataset, [])
        page = rows[(request.page - 1) * PAGE : request.page * PAGE]
        scope = page if self.per_page else rows
        names = dict.fromkeys(name for row in scope for name in row)
        varying = [name for name in names if len({row.get(name) for row in scope}) > 1]
        shared = {name: scope[0][name] for name in names if name not in varying and scope[0].get(name)}
        extra = {"datasetid": request.dataset, "location_error": None}
        results = [extra | {name: row.get(name) for name in varying} for row in page] if varying else []
        content = {"count": len(rows), "digitized_from_graph": False, "consistent_data": shared}
        return Reply(json.dumps(content | {"results": results}).encode())


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.standin.connections += 1
        with suppress(OSError):
            super().handle()

    def do_GET(self):
        standin = self.server.standin
        reply = standin.answer(self.path, dict(self.headers))
        if not reply.stall or reply.sent is not None:
            self.send_response(reply.status)
            length = {"Content-Length": str(len(reply.body))} if reply.framed else {}
            for name, value in (length | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            content = reply.body[: reply.sent]
            for piece in [bytes([byte]) for byte in content] if reply.drip else [content]:
                self.wfile.write(piece)
                standin.closing.wait(reply.drip)
        if reply.stall:
            standin.closing.wait()
        self.close_connection = reply.stall or reply.sent is not None or not reply.framed

    do_CONNECT = do_GET

    def log_message(self, *_):
        pass
