"""The datasets that a config asks for, downloaded only where they are new, changed or due for a refresh."""

import logging
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from reportgen.config.fields import parse_duration
from reportgen.config.source import SourceConfig, VecdynSearch
from reportgen.errors import InputError, RunError
from reportgen.sources.fetched import Credit, LocalFile, Origin
from reportgen.sources.http import cache_errors
from reportgen.sources.vecdyn import catalogue
from reportgen.sources.vecdyn.cache import Cache, CachedDataset, Matches
from reportgen.sources.vecdyn.catalogue import Dataset
from reportgen.sources.vecdyn.credit import credit_from, updated
from reportgen.sources.vecdyn.pages import check_size, row_page
from reportgen.sources.vecdyn.service import Service, service_folder

log = logging.getLogger("reportgen")

Found = tuple[list[CachedDataset], tuple[Credit, ...]]
"""The datasets that have rows, and the credits of a search's matches that have none."""


def fetch_datasets(
    source: SourceConfig, folder: Path, *, offline: bool, force: bool
) -> tuple[tuple[LocalFile, ...], Origin]:
    """Cached files by ascending id, and their credits. `folder` is the config's; `offline` beats `force`."""
    cache = Cache(service_folder())
    words = source.vecdyn.search if isinstance(source.vecdyn, VecdynSearch) else None
    ids = sorted(set(source.vecdyn)) if isinstance(source.vecdyn, tuple) else []
    with cache_errors():
        if offline:
            entries, empty = _from_cache(cache, words, ids)
        else:
            lifetime = 0 if force else parse_duration(source.refresh_after).total_seconds()
            with Service(folder / Path(source.ca_bundle).expanduser() if source.ca_bundle else None) as service:
                updater = _Updater(service, cache, fresh_since=time.time() - lifetime)
                entries, empty = _by_ids(updater, ids) if words is None else _by_search(updater, words)
    files = tuple(
        LocalFile(cache.path(entry.id, entry.sha256), f"VecDyn dataset {entry.id}", entry.sha256, entry.id)
        for entry in entries
    )
    credits = sorted([*(entry.credit for entry in entries), *empty], key=lambda credit: credit.id or 0)
    oldest = _day(min(entry.downloaded for entry in entries))
    return files, Origin("vecdyn", tuple(file.name for file in files), words, oldest, tuple(credits))


def _from_cache(cache: Cache, words: str | None, ids: list[int]) -> Found:
    matches = Matches(tuple(ids), ()) if words is None else cache.matches(words)
    if matches is None:
        raise RunError(f"The VecDyn search {words!r} is not in the cache. Run once without --offline.")
    entries = {number: cache.entry(number) for number in matches.ids}
    if absent := [number for number, entry in entries.items() if entry is None]:
        raise RunError(f"The cache has no whole copy of VecDyn {_named(absent)}. Run once without --offline.")
    present = [entry for entry in entries.values() if entry]
    oldest = min(entry.downloaded for entry in present)
    days = max(0, int((time.time() - oldest) // 86400))
    age = {0: "less than a day", 1: "1 day"}.get(days, f"{days} days")
    log.info("Offline: using cached VecDyn data, the oldest of it %s old (downloaded %s)", age, _day(oldest))
    return present, matches.empty


def _by_ids(updater: "_Updater", ids: list[int]) -> Found:
    listed = catalogue.listed(updater.service, ids)
    datasets = [listed.get(number) or Dataset(number, Credit("")) for number in ids]
    counts = _counts(updater.service, datasets, "These VecDyn datasets have")
    if empty := [number for number in ids if not counts[number]]:
        if all(updater.cache.entry(number) for number in empty):
            advice = "It may have a new id: look with `reportgen search`. --offline uses the cached copy."
            raise InputError(f"VecDyn no longer has rows for {_named(empty)}. {advice}")
        found = "lists, but has no rows for," if listed.keys() >= set(empty) else "has no"
        raise InputError(f"VecDyn {found} {_named(empty)}. `reportgen search WORDS` lists the ids to choose from.")
    return updater.update(datasets, counts), ()


def _by_search(updater: "_Updater", words: str) -> Found:
    datasets = catalogue.matching(updater.service, words)
    counts = _counts(updater.service, datasets, f"The {len(datasets)} VecDyn datasets that match {words!r} have")
    empty = tuple(_titled(replace(dataset.credit, rows=0)) for dataset in datasets if not counts[dataset.id])
    empty_ids = [number for number, count in counts.items() if not count]
    if len(empty) == len(datasets):
        raise InputError(f"{words!r} matches only VecDyn {_named(empty_ids)}, without rows. Try other words.")
    if empty:
        log.warning("Left out VecDyn %s, which matched the search but had no rows", _named(empty_ids))
    entries = updater.update([dataset for dataset in datasets if counts[dataset.id]], counts)
    before, now = updater.cache.matches(words), Matches(tuple(entry.id for entry in entries), empty)
    if before and (gone := set(before.ids) - set(counts)):
        log.warning("The search %r no longer finds VecDyn %s, which the last run used", words, _named(gone))
    if now != before:
        updater.cache.save_matches(words, now)
    return entries, empty


def _counts(service: Service, datasets: Sequence[Dataset], subject: str) -> dict[int, int]:
    """The rows to expect. Where the catalogue states none, the first page of rows does."""
    counts = {}
    check_size(sum(dataset.rows or 0 for dataset in datasets), subject)
    for dataset in datasets:
        counts[dataset.id] = dataset.rows or row_page(service, dataset.id, 1).count
    check_size(sum(counts.values()), subject)
    return counts


@dataclass(frozen=True)
class _Updater:
    service: Service
    cache: Cache
    fresh_since: float

    def update(self, datasets: list[Dataset], counts: dict[int, int]) -> list[CachedDataset]:
        """Each dataset is saved as it arrives, so the run after a failure goes on from there."""
        entries = []
        for place, dataset in enumerate(datasets, start=1):
            stated = counts[dataset.id]
            entry = self._current(dataset, stated)
            if entry is None or entry.credit != updated(entry.credit, dataset.credit):
                with self.cache.downloading():
                    label = f"VecDyn dataset {dataset.id} ({place} of {len(datasets)})"
                    entry = self._current(dataset, stated) or self._download(dataset, stated, label)
                    entry = replace(entry, credit=_titled(updated(entry.credit, dataset.credit)))
                    self.cache.save(entry)
            entries.append(entry)
        return entries

    def _current(self, dataset: Dataset, stated: int) -> CachedDataset | None:
        entry = self.cache.entry(dataset.id)
        if not entry or entry.listing != _listing(dataset, stated):
            return None
        # A catalogue that was behind last time cannot be relied on to announce the next change.
        if entry.credit.rows != stated and entry.credit.rows != row_page(self.service, dataset.id, 1).count:
            return None
        return entry if self.fresh_since <= entry.downloaded <= time.time() else None

    def _download(self, dataset: Dataset, stated: int, label: str) -> CachedDataset:
        # These import pyarrow, which a run with nothing to download never needs.
        from reportgen.sources.vecdyn import routes, table

        log.info("Downloading %s: %s rows", label, f"{stated:,}")
        rows = table.tidy(routes.download(self.service, dataset.id, stated, self.cache.folder, label))
        if not len(rows):
            raise RunError(f"VecDyn sent only empty rows for dataset {dataset.id}. Try again later.")
        sha256, now = self.cache.add_rows(dataset.id, partial(table.write, rows)), time.time()
        credit = replace(credit_from(dataset.id, table.credit_fields(rows)), rows=len(rows), retrieved=_day(now))
        return CachedDataset(dataset.id, sha256, now, _listing(dataset, stated), credit)


def _listing(dataset: Dataset, stated: int) -> str:
    return f"{stated} rows, {dataset.collections} collections, {len(dataset.species)} taxa, {dataset.years}"


def _titled(credit: Credit) -> Credit:
    return replace(credit, title=credit.title or "Untitled dataset")


def _named(ids: Iterable[int]) -> str:
    numbers = [str(number) for number in sorted(ids)]
    return f"dataset{'s' if len(numbers) > 1 else ''} {', '.join(numbers)}"


def _day(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).date().isoformat()
