"""One run while it is being put together: which reports to make, which to keep, and the manifest."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from reportgen.config.series import SeriesConfig
from reportgen.errors import InputError, ReportgenError
from reportgen.parallel import WorkersGoneError
from reportgen.progress import progress
from reportgen.report.assets import Assets
from reportgen.report.cards import Card
from reportgen.report.look import Look
from reportgen.report.results import dump_json
from reportgen.series.build import Built
from reportgen.series.measures import Measures
from reportgen.sources.supply import Supply
from reportgen.store import inputs
from reportgen.store.entries import list_entries
from reportgen.store.fingerprint import place_digest, portable_config, source_digests, without_folders
from reportgen.store.folder import OutputFolder
from reportgen.store.inputs import Edition, Product, Recipe
from reportgen.store.manifest import FORMAT, Entry, Manifest, failures, versions
from reportgen.store.outcome import Files
from reportgen.store.previous import PreviousRun
from reportgen.store.stored import StoredRun

log = logging.getLogger("reportgen")


class Draft:
    """The folder must be open throughout."""

    def __init__(self, folder: OutputFolder, supply: Supply, assets: Assets, measures: Measures) -> None:
        self._folder, job = folder, folder.job
        self._config = config = portable_config(
            job, supply, {name: one.settings for name, one in measures.built.items()}
        )
        self._sources, self._read = partial(source_digests, job, supply), job.config.read_measures()
        self._failed = {name: without_folders(str(error), job) for name, error in measures.failed.items()}
        listed = list_entries(measures, config, assets)
        self._entries, self._series = [entry for entry, _ in listed], [series for _, series in listed]
        self._look = Look(config.title, config.report, assets)
        self._last = folder.latest and StoredRun(folder.path, folder.latest)
        self._previous: dict[str, PreviousRun] = {}
        if self._last:
            for name, built in measures.built.items():
                with suppress(InputError, KeyError):
                    self._previous[name] = PreviousRun(
                        self._last, name, job, config, built.groups, self._sources()
                    )
        self._cards: dict[int, Card] = {}
        self._pack: Files = {}
        self.due = list(range(len(listed)))
        """The series that are to be analysed."""

    def refuse_shrinkage(self, build: Callable[[str, SeriesConfig], Built]) -> None:
        for name in self._previous.keys() & self._read.keys():
            self._previous[name].refuse_shrinkage(partial(build, name))

    def keep_unchanged(self) -> None:
        """Take over the last report of each series for which all that it was made from is the same."""
        for index, entry in enumerate(self._entries if self._folder.whole else ()):
            previous = self._previous.get(entry.measure)
            if previous and entry.folder and (card := previous.card(entry)):
                self._entries[index] = replace(entry, carried=(carried := previous.is_carried(entry)))
                self._cards[index] = card.without_news() if carried else card
                self._add_report(previous.report_of(entry), entry)
        self.due = [index for index in self.due if index not in self._cards]

    @property
    def reports_due(self) -> float:
        """The work ahead, in whole reports."""
        return sum(inputs.BRIEF_SHARE if self._entries[index].packed else 1 for index in self.due)

    def recipes(self) -> Iterator[Recipe]:
        configs = self._config.each_measure()
        for index in self.due:
            entry = self._entries[index]
            earlier = previous.baseline(entry) if (previous := self._previous.get(entry.measure)) else None
            yield Recipe.of(entry, self._series[index], configs[entry.measure].analysis, self._look, earlier)

    def gather(self, products: Iterable[Product | Exception], *, shown: bool) -> None:
        """Take what came of each recipe. A group's failure stops the run only if no group is left."""
        errors = []
        with progress("Reports", len(self.due), shown=shown and len(self.due) > 1) as advance:
            for done, (index, product) in enumerate(zip(self.due, products, strict=True), start=1):
                if isinstance(product, Exception):
                    errors.append(product)
                    self._fail(index, product)
                else:
                    self._add_report(product.files, self._entries[index])
                    self._cards |= {index: product.card} if product.card else {}
                advance(done)
        if all(entry.error for entry in self._entries if entry.rung == "group"):
            raise errors[0]

    @property
    def edition(self) -> Edition:
        members = [(self._series[index], self._cards[index]) for index in sorted(self._cards)]
        return Edition(members, failures(self._entries, self._failed), self._config, self._look)

    def add(self, files: Files, folder: str = "") -> None:
        for name, content in files.items():
            self._folder.stage(folder + name, content)

    def publish(self, fingerprint: str, *, even_if_same: bool) -> None:
        """A group that fails is tried on every run, but failing as before makes no new one."""
        config, now = self._config.model_dump(mode="json"), datetime.now(UTC)
        entries = (*self._entries, *self._keep_failed_measures())
        self.add({inputs.CONFIG: dump_json(config)} | inputs.packed(self._pack))
        self.add(self._look.assets, inputs.ASSETS)
        manifest = Manifest(
            format=FORMAT,
            run=self._folder.next_run(now),
            time=now.isoformat(timespec="seconds"),
            fingerprint=fingerprint,
            config=config,
            versions=versions(),
            sources=self._sources(),
            reports=entries,
            files=self._folder.staged,
            place=place_digest(self._folder.job),
            failed_measures=self._failed,
        )
        last = self._folder.latest if self._folder.whole else None
        if even_if_same or not last or replace(manifest, run=last.run, time=last.time) != last:
            self._folder.publish(manifest)

    def _add_report(self, files: Files, entry: Entry) -> None:
        if entry.packed:
            self._pack |= {
                entry.folder + name: content for name, content in files.items() if name in inputs.OF_A_SERIES
            }
        else:
            self.add(files, entry.folder)

    def _keep_failed_measures(self) -> Iterator[Entry]:
        """Their last good reports stay, and are what the next good ones are compared with."""
        if not self._last:
            return
        taken = {entry.folder for entry in self._entries}
        for entry in self._last.manifest.reports:
            if entry.measure in self._failed and entry.folder not in taken:
                self._add_report(self._last.files_in(entry.folder), entry)
                yield replace(entry, error=self._failed[entry.measure])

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
        if previous := self._previous.get(entry.measure):
            self._add_report(previous.report_of(entry), entry)
