"""One run while it is being put together: which reports to make, which to keep, and the manifest."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from reportgen.analysis.staleness import find_stale
from reportgen.config.schema import Config
from reportgen.config.series import SeriesConfig
from reportgen.errors import InputError, ReportgenError
from reportgen.parallel import WorkersGoneError
from reportgen.progress import progress
from reportgen.report.assets import Assets
from reportgen.report.cards import Card
from reportgen.report.look import Look
from reportgen.report.results import dump_json
from reportgen.series.build import Built
from reportgen.series.series import Series
from reportgen.sources.fetched import Fetched, Origin
from reportgen.store import inputs
from reportgen.store.attention import passed_limit
from reportgen.store.fingerprint import place_digest, portable_config, source_digests, undated
from reportgen.store.folder import OutputFolder
from reportgen.store.inputs import Product, Recipe
from reportgen.store.manifest import FORMAT, Entry, Manifest, digest, digest_of, digests, failures, versions
from reportgen.store.outcome import Files
from reportgen.store.previous import PreviousRun
from reportgen.store.slugs import make_slugs
from reportgen.store.stored import StoredRun

log = logging.getLogger("reportgen")


class Draft:
    """The folder must be open throughout."""

    def __init__(self, folder: OutputFolder, fetched: Fetched, assets: Assets, built: Built) -> None:
        self._folder, self._groups = folder, built.groups
        self._config = config = portable_config(folder.job, fetched, built.settings)
        self._sources = source_digests(folder.job, fetched)
        self.look = Look(config.title, config.report, assets)
        self._previous = None
        if folder.latest:
            with suppress(InputError):
                self._previous = PreviousRun(
                    StoredRun(folder.path, folder.latest), folder.job, config, built.groups, self._sources
                )
        self._entries = _entries(built.groups, config, assets)
        self._cards: dict[int, Card] = {}
        self.due = list(range(len(built.groups)))
        """The groups whose reports are to be made."""

    def refuse_shrinkage(self, build: Callable[[SeriesConfig], Built]) -> None:
        if self._previous:
            self._previous.refuse_shrinkage(build)

    def keep_unchanged(self) -> None:
        """Take over the last report of each group for which all that it was made from is the same."""
        if self._previous and self._folder.whole and self._config.series.by:
            for index, entry in enumerate(self._entries):
                if card := self._previous.card(entry):
                    self._cards[index] = card
                    self.add(self._previous.report_of(entry), entry.folder)
            self.due = [index for index in self.due if index not in self._cards]

    @property
    def cards(self) -> list[Card]:
        return [self._cards[index] for index in sorted(self._cards)]

    @property
    def failed(self) -> list[dict[str, Any]]:
        return failures(self._entries)

    def recipes(self) -> Iterator[Recipe]:
        for index in self.due:
            series, entry = self._groups[index], self._entries[index]
            earlier = self._previous.baseline(entry) if self._previous else None
            yield Recipe(series, self._config.analysis, self.look, entry.folder, entry.stale, earlier)

    def gather(self, products: Iterable[Product | Exception], *, shown: bool) -> None:
        """Take what came of each recipe. A group's failure stops the run only if no group is left."""
        errors = []
        with progress("Reports", len(self.due), shown=shown and len(self.due) > 1) as advance:
            for done, (index, product) in enumerate(zip(self.due, products, strict=True), start=1):
                if isinstance(product, Exception):
                    errors.append(product)
                    self._fail(index, product)
                else:
                    self.add(product.files, self._entries[index].folder)
                    self._cards |= {index: product.card} if product.card else {}
                advance(done)
        if len(errors) == len(self._entries):
            raise errors[0]

    def add(self, files: Files, folder: str = "") -> None:
        for name, content in files.items():
            self._folder.stage(folder + name, content)

    def publish(self, fingerprint: str, *, even_if_same: bool) -> None:
        """A group that fails is tried on every run, but failing as before makes no new one."""
        config, now = self._config.model_dump(mode="json"), datetime.now(UTC)
        self.add({inputs.CONFIG: dump_json(config)})
        self.add(self.look.assets, inputs.ASSETS)
        manifest = Manifest(
            format=FORMAT,
            run=self._folder.next_run(now),
            time=now.isoformat(timespec="seconds"),
            fingerprint=fingerprint,
            config=config,
            versions=versions(),
            sources=self._sources,
            reports=tuple(self._entries),
            files=self._folder.staged,
            place=place_digest(self._folder.job),
        )
        last = self._folder.latest if self._folder.whole else None
        if even_if_same or not last or replace(manifest, run=last.run, time=last.time) != last:
            self._folder.publish(manifest)

    def _fail(self, index: int, error: Exception) -> None:
        """Record a group's failure, and keep its last good report."""
        entry, expected = self._entries[index], isinstance(error, ReportgenError)
        if not entry.folder or isinstance(error, WorkersGoneError):
            raise error
        if not expected:
            log.error("A bug in reportgen stopped a group:", exc_info=error)
        self._entries[index] = replace(
            entry, error=str(error) if expected else f"Unexpected {type(error).__name__}."
        )
        if self._previous:
            self.add(self._previous.report_of(entry), entry.folder)


def _entries(groups: Sequence[Series], config: Config, assets: Assets) -> list[Entry]:
    shared = digest_of(config.model_dump(mode="json", exclude={"source"}), digests(assets), versions())
    slugs = make_slugs([[value for _, value in series.about.group] for series in groups])
    entries = [
        _entry(series, f"groups/{slug}/" if config.series.by else "", shared)
        for series, slug in zip(groups, slugs, strict=True)
    ]
    stale = find_stale(groups, [passed_limit(entry.ends, config.source.stale_after) for entry in entries])
    return [replace(entry, stale=found) for entry, found in zip(entries, stale, strict=True)]


def _entry(series: Series, folder: str, shared: str) -> Entry:
    sampled = series.sampled
    ends = str(series.calendar.start(series.first + sampled[-1:] + 1)[0]) if len(sampled) else None
    content = inputs.dump(replace(series, about=replace(series.about, origin=Origin("frame"))))
    key = digest_of(shared, digest(content), undated(series.about.origin))
    return Entry(folder, dict(series.about.group), key, int(series.rows.sum()), len(sampled), ends)
