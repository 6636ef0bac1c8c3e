"""A dataset's rows, as one CSV stream or else as pages of JSON. They are whole, or the run fails."""

import csv
import logging
import os
from collections.abc import Iterator
from math import ceil
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import pyarrow as pa
from pyarrow import csv as arrow_csv

from reportgen.errors import RunError
from reportgen.progress import progress
from reportgen.sources.http import DownloadError
from reportgen.sources.vecdyn import table
from reportgen.sources.vecdyn.pages import PATH, RowPage, check_size, row_page
from reportgen.sources.vecdyn.service import REQUESTS_IN_WINDOW, WINDOW_SECONDS, Service

log = logging.getLogger("reportgen")

LARGEST_CSV = 4_000_000_000
# The server may build the whole file before it sends the first byte.
CSV_PATIENCE = 4.0
USUAL_PAGE_SIZE = 50
RECORDS_IN_MEMORY = 5000
BUSY_STATUSES = (429, 503)


class _NoCsvError(Exception):
    """The CSV route gave no table. The message says what it gave."""


def download(service: Service, dataset: int, stated: int, scratch: Path, label: str) -> pa.Table:
    """The rows as they came, under lower-case names. `stated` is a positive count, which may be out of date."""
    try:
        rows = _csv_rows(service, dataset, scratch, label)
    except _NoCsvError as found:
        rows = _json_rows(service, dataset, stated, label, str(found))
    else:
        # The catalogue may lag behind the rows, so the count that comes with the rows decides.
        if len(rows) != stated and (not len(rows) or len(rows) != row_page(service, dataset, 1).count):
            raise _incomplete(dataset, f"{len(rows):,} rows came, where VecDyn states {stated:,}")
    if len(rows) != stated:
        log.warning("VecDyn lists %d rows for dataset %d, but holds and sent %d", stated, dataset, len(rows))
    return rows


def _incomplete(dataset: int, found: str) -> RunError:
    return RunError(
        f"The download of VecDyn dataset {dataset} is incomplete: {found}. "
        "Try again later or, if this goes on, list the other datasets' ids in `source.vecdyn`."
    )


def _csv_rows(service: Service, dataset: int, scratch: Path, label: str) -> pa.Table:
    url = service.url(PATH, piids=dataset, return_as="csv")
    # The file has no name, so the personal columns in it are gone even if the process is killed.
    with TemporaryFile(dir=scratch) as file:
        try:
            with progress(label) as advance:
                framed = service.copy(url, file, LARGEST_CSV, patience=CSV_PATIENCE, received=advance)
        except DownloadError as error:
            if error.status in BUSY_STATUSES:
                raise
            raise _NoCsvError(f"status {error.status}" if error.status else "no whole answer") from None
        names = _header(file)
        file.seek(-1, os.SEEK_END)
        if not framed and file.read() != b"\n":
            raise _NoCsvError("a table that stops in the middle of a row")
        file.seek(0)
        return _parsed(file, names)


def _header(file: IO[bytes]) -> list[str]:
    file.seek(0)
    line = file.readline(50_000).decode("utf-8-sig", errors="replace").strip()
    names = [name.strip().lower() for name in next(csv.reader(line.splitlines()), [])]
    if line.startswith(("<", "{", "[")) or len(names) < 2 or not any(name.startswith("sample_") for name in names):
        raise _NoCsvError("no table")
    return names


def _parsed(file: IO[bytes], names: list[str]) -> pa.Table:
    # Of two columns with one name, the first is read.
    labels = [name if name not in names[:place] else f"\0{place}" for place, name in enumerate(names)]
    wanted = list(dict.fromkeys(names))
    try:
        return arrow_csv.open_csv(
            file,
            arrow_csv.ReadOptions(column_names=labels, skip_rows=1, use_threads=False),
            arrow_csv.ParseOptions(newlines_in_values=True),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(wanted, table.TEXT), include_columns=wanted),
        ).read_all()
    except pa.ArrowInvalid:
        # Arrow's message quotes the row, with the names and addresses in it.
        raise _NoCsvError("an unreadable table") from None


def _json_rows(service: Service, dataset: int, stated: int, label: str, why: str) -> pa.Table:
    first = row_page(service, dataset, 1)
    if not first.count:
        raise _incomplete(dataset, f"no rows came, where VecDyn states {stated:,}")
    check_size(first.count, f"VecDyn dataset {dataset} has")
    size = len(first.rows) or USUAL_PAGE_SIZE
    pages = ceil(first.count / size)
    minutes = ceil(pages / REQUESTS_IN_WINDOW * WINDOW_SECONDS / 60)
    log.info("The CSV route gave %s; reading %d pages of JSON instead (about %d min)", why, pages, minutes)
    parts, records = [], []
    with progress(label, pages) as advance:
        for number, page_records in enumerate(_checked_pages(service, dataset, first, size), start=1):
            records += page_records
            if len(records) >= RECORDS_IN_MEMORY or number == pages:
                parts.append(table.from_records(records))
                records = []
            advance(number)
    return pa.concat_tables(parts, promote_options="default")


def _checked_pages(service: Service, dataset: int, first: RowPage, size: int) -> Iterator[list[dict[str, str]]]:
    pages, repeats = ceil(first.count / size), 0
    varying_blocks: list[dict[str, str]] = []
    for number in range(1, pages + 1):
        page = first if number == 1 else row_page(service, dataset, number)
        if page.count != first.count:
            raise _incomplete(dataset, f"its count went from {first.count:,} to {page.count:,} at page {number}")
        due = min(size, first.count - (number - 1) * size)
        if page.varies:
            varying_blocks = [page.shared]
        # Where nothing varies the block is the whole record, unless it is a block that needed rows a page ago.
        alike = not page.rows and page.shared_is_record and page.shared not in varying_blocks
        records = [page.shared] * due if alike else page.records()
        if len(records) != due:
            raise _incomplete(dataset, f"page {number} of {pages} has {len(records)} rows, where {due} were due")
        repeats += page == first
        yield records
    if pages > 1 and repeats == pages and first.varies:
        raise _incomplete(dataset, "every page repeats the first")
