"""One run while it is being put together: which reports to make, which to keep, and the manifest."""

import logging
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import takewhile

from reportgen.analysis.findings.changes import Snapshot
from reportgen.config.series import SeriesConfig
from reportgen.errors import ReportgenError
from reportgen.report.results import dump_json
from reportgen.runs import inputs
from reportgen.runs.attention import find_shrinkage
from reportgen.runs.manifest import FORMAT, Entry, Manifest, digest, digest_of, digests, versions
from reportgen.runs.outcome import Files, Outcome
from reportgen.runs.overview import overview_task
from reportgen.runs.ownership import record_owner
from reportgen.runs.produce import Order
from reportgen.runs.request import Request, meaning, undated
from reportgen.runs.slugs import make_slugs
from reportgen.runs.store import disk_errors
from reportgen.runs.workers import Task
from reportgen.series.series import Series
from reportgen.sources.fetched import Origin

log = logging.getLogger("reportgen")


class Draft:
    def __init__(self, request: Request, groups: tuple[Series, ...], settings: SeriesConfig) -> None:
        self.request, self.groups, self.store = request, groups, request.store
        self.config = request.portable_config(settings)
        self.definition = meaning(settings)
        self.error: Exception | None = None
        self._failures: list[Exception] = []
        slugs = make_slugs([[value for _, value in series.about.group] for series in groups])
        shared = digest_of(
            self.config.model_dump(mode="json", exclude={"source"}), digests(request.assets), versions()
        )
        self.entries = [
            _entry(series, f"groups/{slug}/" if settings.by else "", shared)
            for series, slug in zip(groups, slugs, strict=True)
        ]

    def orders(self, *, force: bool) -> Iterator[tuple[int, Order | None]]:
        """An order for each report, or None where the last run's has been kept. The store must be open."""
        for index, (series, entry) in enumerate(zip(self.groups, self.entries, strict=True)):
            before = self._before(entry)
            if self.error:
                yield index, None
            elif before and before.key == entry.key and not before.error and self.store.whole and not force:
                self.receive(index, self._files_of(before))
                yield index, None
            else:
                yield index, Order(series, self.config, self.request.assets, self.definition, self._said(before))

    def receive(self, index: int | None, result: Files | Exception) -> None:
        """Take a report's files or its failure. The overview has no index."""
        if isinstance(result, Exception):
            if index is None or not self.config.series.by:
                self.error = result
                return
            result = self._fail(index, result)
        try:
            for name, content in result.items():
                self.store.stage(name if index is None else self.entries[index].folder + name, content)
        except ReportgenError as error:
            self.error = error

    def overview(self) -> Task | None:
        if len(self._failures) == len(self.entries):
            self.error = self._failures[0]
        if self.error or not self.config.series.by:
            return None
        return overview_task(self.entries, self.store.read_staged, self.config, self.request.assets)

    def publish(self) -> Outcome:
        if self.error:
            raise self.error
        self.store.stage(inputs.CONFIG, dump_json(self.config.model_dump(mode="json")))
        for name, content in self.request.assets.items():
            self.store.stage(inputs.ASSETS + name, content)
        manifest = self._manifest()
        self.store.publish(manifest)
        with disk_errors(self.store.folder):
            record_owner(self.request.job, self.store.folder)
        if keep := self.config.report.keep_runs:
            self.store.prune(keep)
        return self.request.outcome(manifest, changed=True)

    def _manifest(self) -> Manifest:
        now, last = datetime.now(UTC), self.store.latest
        written = meaning(self.request.job.config.series)
        same_series = last and (last.definition == self.definition or last.written == written)
        return Manifest(
            format=FORMAT,
            run=self.store.next_run(now),
            time=now.isoformat(timespec="seconds"),
            fingerprint=self.request.fingerprint,
            definition=self.definition,
            written=written,
            config=self.config.model_dump(mode="json"),
            versions=versions(),
            sources=self.request.sources,
            reports=tuple(self.entries),
            shrunk=find_shrinkage(last.reports, self.entries) if last and same_series else (),
            files=self.store.staged,
        )

    def _fail(self, index: int, error: Exception) -> Files:
        """Record a group's failure, and keep its last good report."""
        expected = isinstance(error, ReportgenError)
        if not expected:
            log.error("A bug in reportgen stopped a group:", exc_info=error)
        self._failures.append(error)
        entry = self.entries[index]
        self.entries[index] = replace(
            entry, error=str(error) if expected else f"Unexpected {type(error).__name__}."
        )
        before = self._before(entry)
        return self._files_of(before) if before else {}

    def _before(self, entry: Entry) -> Entry | None:
        return self._last_entries.get(frozenset(entry.group.items()))

    @cached_property
    def _last_entries(self) -> dict[frozenset[tuple[str, str]], Entry]:
        reports = self.store.latest.reports if self.store.latest else ()
        return {frozenset(entry.group.items()): entry for entry in reports}

    @cached_property
    def _last_names(self) -> list[str]:
        """Sorted, so that the files of a folder stand together."""
        return sorted(self.store.latest.files if self.store.latest else ())

    def _files_of(self, before: Entry) -> Files:
        onwards = self._last_names[bisect_left(self._last_names, before.folder) :]
        names = takewhile(lambda name: name.startswith(before.folder), onwards)
        found = {name: self.store.read(name) for name in names}
        return {
            name.removeprefix(before.folder): content for name, content in found.items() if content is not None
        }

    def _said(self, before: Entry | None) -> tuple[Snapshot, ...]:
        if not (before and self.store.latest):
            return ()
        files = {name: self.store.read(before.folder + name) or b"" for name in ("series.csv", "results.json")}
        if not all(files.values()):
            return ()
        last = inputs.take_snapshot(files, self.store.latest.definition)
        earlier = inputs.load_snapshot(self.store.read(before.folder + inputs.EARLIER))
        return (last, earlier) if earlier else (last,)


def _entry(series: Series, folder: str, shared: str) -> Entry:
    sampled = series.sampled
    ends = str(series.calendar.start(series.first + sampled[-1:] + 1)[0]) if len(sampled) else None
    content = inputs.dump_series(replace(series, about=replace(series.about, origin=Origin("frame"))))
    key = digest_of(shared, digest(content), undated(series.about.origin))
    return Entry(folder, dict(series.about.group), key, int(series.rows.sum()), len(sampled), ends)
