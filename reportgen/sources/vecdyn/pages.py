"""One page of a dataset's rows as JSON, which also states how many rows the dataset has now."""

from dataclasses import dataclass
from typing import Any

from reportgen.errors import InputError
from reportgen.sources.vecdyn.catalogue import whole_number
from reportgen.sources.vecdyn.service import Service

PATH = "vecdyncsv"
MOST_ROWS = 10_000_000


@dataclass(frozen=True)
class RowPage:
    count: int
    """The rows on all pages. An unknown id has 0."""
    shared: dict[str, str]
    """The cells that the server moved out of this page's rows because they do not vary."""
    rows: list[dict[str, str]]

    def records(self) -> list[dict[str, str]]:
        return [self.shared | row for row in self.rows]

    @property
    def varies(self) -> bool:
        return any(row != self.rows[0] for row in self.rows)

    @property
    def shared_is_record(self) -> bool:
        return "sample_value" in self.shared and bool({"sample_end_date", "sample_start_date"} & set(self.shared))


def row_page(service: Service, dataset: int, number: int) -> RowPage:
    return service.json(PATH, parse_rows, f"rows (dataset {dataset}, page {number})", piids=dataset, page=number)


def parse_rows(body: dict[str, Any]) -> RowPage:
    count = whole_number(body.get("count"))
    if count is None:
        raise ValueError("no count")
    return RowPage(count, _cells(body.get("consistent_data") or {}), list(map(_cells, body.get("results") or ())))


def _cells(fields: dict[str, Any]) -> dict[str, str]:
    return {name.strip().lower(): str(value) for name, value in fields.items() if value not in (None, "")}


def check_size(rows: int, subject: str) -> None:
    if rows > MOST_ROWS:
        raise InputError(
            f"{subject} {rows:,} rows; the most for one report is {MOST_ROWS:,}. "
            "Name fewer datasets: `reportgen search` lists them with their sizes."
        )
