"""One run while it is being put together: which reports to make, which to keep, and the manifest."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from reportgen.analysis.findings.changes import Snapshot
from reportgen.errors import InputError, ReportgenError
from reportgen.parallel import WorkersGoneError
from reportgen.progress import progress
from reportgen.report.assets import Assets
from reportgen.report.look import Look
from reportgen.report.overview import Card
from reportgen.report.results import dump_json
from reportgen.series.build import Built
from reportgen.series.series import Series
from reportgen.sources.fetched import Fetched, Origin
from reportgen.store import inputs
from reportgen.store.attention import find_shrinkage
from reportgen.store.fingerprint import meaning, portable_config, source_digests, undated
from reportgen.store.folder import OutputFolder
from reportgen.store.inputs import Product, Recipe
from reportgen.store.manifest import FORMAT, Entry, Manifest, digest, digest_of, digests, failures, versions
from reportgen.store.outcome import Files
from reportgen.store.slugs import make_slugs
from reportgen.store.stored import StoredRun

log = logging.getLogger("reportgen")


class Draft:
    """The folder must be open throughout."""

    def __init__(
        self, folder: OutputFolder, fetched: Fetched, assets: Assets, built: Built, *, force: bool
    ) -> None:
        self._folder, self._groups, self._sources = folder, built.groups, source_digests(fetched)
        self._config = config = portable_config(folder.job, fetched, built.settings)
        self._definition = meaning(built.settings)
        self.look = Look(config.title, config.report, assets)
        self._last = folder.latest and StoredRun(folder.path, folder.latest)
        before = {frozenset(old.group.items()): old for old in folder.latest.reports} if folder.latest else {}
        self._before = [before.get(frozenset(series.about.group)) for series in built.groups]
        slugs = make_slugs([[value for _, value in series.about.group] for series in built.groups])
        shared = digest_of(config.model_dump(mode="json", exclude={"source"}), digests(assets), versions())
        self._entries = [
            _entry(series, f"groups/{slug}/" if config.series.by else "", shared)
            for series, slug in zip(built.groups, slugs, strict=True)
        ]
        self._cards: dict[int, Card] = {}
        self._due = [index for index in range(len(slugs)) if force or not self._keep_unchanged(index)]

    @property
    def cards(self) -> list[Card]:
        return [self._cards[index] for index in sorted(self._cards)]

    @property
    def failed(self) -> list[dict[str, Any]]:
        return failures(self._entries)

    def recipes(self) -> Iterator[Recipe]:
        for index in self._due:
            series, folder = self._groups[index], self._entries[index].folder
            yield Recipe(series, self._config.analysis, self.look, folder, self._definition, self._said(index))

    def gather(self, products: Iterable[Product | Exception], *, shown: bool) -> None:
        """Take what came of each recipe. A group's failure stops the run only if no group is left."""
        errors = []
        with progress("Reports", len(self._due), shown=shown and len(self._due) > 1) as advance:
            for done, (index, product) in enumerate(zip(self._due, products, strict=True), start=1):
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

    def publish(self, fingerprint: str) -> None:
        config, now, last = self._config.model_dump(mode="json"), datetime.now(UTC), self._folder.latest
        self.add({inputs.CONFIG: dump_json(config)})
        self.add(self.look.assets, inputs.ASSETS)
        written = meaning(self._folder.job.config.series)
        same_series = last and (last.definition == self._definition or last.written == written)
        manifest = Manifest(
            format=FORMAT,
            run=self._folder.next_run(now),
            time=now.isoformat(timespec="seconds"),
            fingerprint=fingerprint,
            definition=self._definition,
            written=written,
            config=config,
            versions=versions(),
            sources=self._sources,
            reports=tuple(self._entries),
            shrunk=find_shrinkage(last.reports, self._entries) if last and same_series else (),
            files=self._folder.staged,
        )
        self._folder.publish(manifest)

    def _keep_unchanged(self, index: int) -> bool:
        """Take over a group's last report, if all that it was made from is the same."""
        entry, before = self._entries[index], self._before[index]
        if not (self._last and self._folder.whole and entry.folder and before == entry):
            return False
        self._cards[index] = self._last.card(entry.folder)
        self.add(self._last.files_in(entry.folder), entry.folder)
        return True

    def _fail(self, index: int, error: Exception) -> None:
        """Record a group's failure, and keep its last good report."""
        entry, before, expected = self._entries[index], self._before[index], isinstance(error, ReportgenError)
        if not entry.folder or isinstance(error, WorkersGoneError):
            raise error
        if not expected:
            log.error("A bug in reportgen stopped a group:", exc_info=error)
        self._entries[index] = replace(
            entry, error=str(error) if expected else f"Unexpected {type(error).__name__}."
        )
        if self._last and before:
            self.add(self._last.files_in(before.folder), entry.folder)

    def _said(self, index: int) -> tuple[Snapshot, ...]:
        if self._last and (before := self._before[index]):
            with suppress(InputError):  # A damaged report is compared with nothing.
                return (self._last.said(before.folder), *self._last.earlier(before.folder))
        return ()


def _entry(series: Series, folder: str, shared: str) -> Entry:
    sampled = series.sampled
    ends = str(series.calendar.start(series.first + sampled[-1:] + 1)[0]) if len(sampled) else None
    content = inputs.dump(replace(series, about=replace(series.about, origin=Origin("frame"))))
    key = digest_of(shared, digest(content), undated(series.about.origin))
    return Entry(folder, dict(series.about.group), key, int(series.rows.sum()), len(sampled), ends)
