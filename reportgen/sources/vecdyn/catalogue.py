"""VecDyn's list of datasets. Its fields come and go, so only the id is required of an entry."""

from collections.abc import Collection
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

from reportgen.errors import InputError
from reportgen.sources.fetched import Credit
from reportgen.sources.http import DownloadError
from reportgen.sources.vecdyn.credit import credit_from, plain
from reportgen.sources.vecdyn.service import Service

PATH = "vecdynbyprovider"
MOST_PAGES = 200


@dataclass(frozen=True)
class Dataset:
    id: int
    credit: Credit
    years: tuple[str, ...] = ()
    species: tuple[str, ...] = ()
    """Without `BLANK`, which marks an empty trap."""
    rows: int | None = None
    collections: int | None = None
    """The number of times that a trap was emptied."""


@dataclass(frozen=True)
class Page:
    datasets: tuple[Dataset, ...]
    count: int
    """The matches on all pages."""
    ids: tuple[int, ...]
    """Their ids in order; empty if the server does not say."""


def search(words: str, ca_bundle: Path | None = None) -> tuple[Dataset, ...]:
    """The datasets that match all the words, by ascending id."""
    with Service(ca_bundle) as service:
        return matching(service, words)


def matching(service: Service, words: str) -> tuple[Dataset, ...]:
    words = " ".join(words.split())
    if not words:
        raise InputError("The VecDyn search is empty. Give a place, a species or words from a title.")
    try:
        first = _page(service, 1, keywords=words)
    except DownloadError as error:
        if error.status == 400:
            advice = "Leave out punctuation, or add words to narrow it."
            raise InputError(f"VecDyn refused the search {words!r}. {advice}") from None
        if error.status != 404:
            raise
        first = Page((), 0, ())
    if not first.count:
        raise InputError(f"No VecDyn dataset matches {words!r}. Check the spelling, or try fewer words.")
    found = _all_pages(service, first, keywords=words)
    return tuple(found[number] for number in sorted(found))


def listed(service: Service, ids: Collection[int]) -> dict[int, Dataset]:
    """The entries of those ids that the catalogue has. Only the pages that should hold them are read."""
    try:
        first = _page(service, 1)
    except DownloadError as error:
        if error.status not in (404, 410):
            raise
        return {}
    found = {dataset.id: dataset for dataset in first.datasets}
    places = {number: place for place, number in enumerate(first.ids) if number in ids}
    for page in sorted({place // max(len(found), 1) + 1 for place in places.values()} - {1}):
        found |= {dataset.id: dataset for dataset in _page(service, page).datasets}
    if any(number not in found for number in (places if first.ids else ids)):
        found = _all_pages(service, first)
    return {number: found[number] for number in ids if number in found}


def _all_pages(service: Service, first: Page, **query: str) -> dict[int, Dataset]:
    found = {dataset.id: dataset for dataset in first.datasets}
    pages = ceil(first.count / len(found)) if found else 1
    if pages > MOST_PAGES:
        raise service.unexpected(PATH, f"a list of {pages:,} pages")
    for page in range(2, pages + 1):
        found |= {dataset.id: dataset for dataset in _page(service, page, **query).datasets}
    if len(found) < first.count or not found.keys() >= set(first.ids):
        raise service.unexpected(PATH, f"an incomplete list, {len(found)} of {first.count} datasets")
    return found


def _page(service: Service, number: int, **query: str) -> Page:
    return service.json(PATH, parse_page, "a list of datasets", **query, page=number)


def parse_page(body: dict[str, Any]) -> Page:
    data = body.get("data") or body
    if "results" not in data and not body.get("ids") and ("ids" in body or len(body) > 2):
        # Other clients know a search without matches by its differently shaped body.
        return Page((), 0, ())
    datasets = tuple(_dataset({key.lower(): value for key, value in entry.items()}) for entry in data["results"])
    ids = tuple(dict.fromkeys(int(number) for number in body.get("ids") or ()))
    return Page(datasets, max(int(data.get("count") or 0), len(ids), len(datasets)), ids)


def _dataset(fields: dict[str, Any]) -> Dataset:
    number = int(fields["id"])
    return Dataset(
        id=number,
        credit=credit_from(number, fields),
        years=_names(fields.get("years")),
        species=tuple(name for name in _names(fields.get("speciesname")) if name.upper() != "BLANK"),
        rows=whole_number(fields.get("row_count")),
        collections=whole_number(fields.get("collections")),
    )


def _names(value: Any) -> tuple[str, ...]:
    return tuple(
        sorted({name for item in (value if isinstance(value, list) else [value]) if (name := plain(item))})
    )


def whole_number(value: Any) -> int | None:
    return int(value) if str(value).isdecimal() else None
