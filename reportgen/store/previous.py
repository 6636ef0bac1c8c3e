"""One measure of the last published run, as far as a new run may build on it and be measured against it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from math import isclose
from typing import Any

from reportgen.analysis.changes import complete_values
from reportgen.analysis.findings.changes import OTHER_MEANING, Snapshot
from reportgen.config.fields import Block
from reportgen.config.load import Job
from reportgen.config.schema import Config
from reportgen.config.series import SeriesConfig
from reportgen.errors import InputError
from reportgen.report.cards import Card
from reportgen.series.build import Built
from reportgen.series.series import Series
from reportgen.store.fingerprint import place_digest
from reportgen.store.manifest import Entry, versions
from reportgen.store.outcome import Files
from reportgen.store.shrinkage import refuse_shrinkage
from reportgen.store.stored import StoredRun

SAME_MEANING = {
    "source": {"csv", "delimiter", "encoding", "stale_after", "refresh_after", "ca_bundle"},
    "series": {"label", "unit", "end", "season_start", "covariates", "subtotals"},
}
"""The only keys of these blocks that can be edited without changing what a period's value means."""


class PreviousRun:
    def __init__(
        self,
        run: StoredRun,
        measure: str,
        job: Job,
        config: Config,
        groups: Sequence[Series],
        sources: dict[str, str],
    ) -> None:
        """All but `run` are the new run's, the config with guesses resolved. A damaged group counts as absent."""
        self._run, self._groups = run, groups
        earlier = _earlier_name(measure, run.config, config)
        self._config, self._before = config.each_measure()[measure], run.config.each_measure()[earlier]
        self._same_bytes = sources == run.manifest.sources
        self._entries = {_identity(entry): entry for entry in run.manifest.reports if entry.measure == earlier}
        self._series: dict[str, Series] = {}
        for entry in self._entries.values():
            with suppress(InputError):
                self._series |= {entry.folder: run.series(entry.folder)} if entry.rung == "group" else {}
        self._guessed = _unequal(_meaning(job.config.each_measure()[measure]), _meaning(self._config))
        self._differing = self._differing_keys()
        moved = (
            run.manifest.place not in (place_digest(job), None)
            or self._before.source.csv != self._config.source.csv
        )
        # A measure that is made from others changes its meaning with theirs.
        derived = measure not in job.config.read_measures() and run.config.measures != config.measures
        upgraded = run.manifest.versions.get("build") != versions()["build"]
        self._comparable = not (
            self._differing or ((moved or derived or upgraded) and self._mostly_other_values())
        )

    def card(self, entry: Entry) -> Card | None:
        """This group's, if all that its report was made from is the same."""
        with suppress(InputError):
            if self._counterpart(entry) == entry:
                return self._run.card(entry.folder)
        return None

    def is_carried(self, entry: Entry) -> bool:
        """Of a report that is kept."""
        return not self._same_bytes or self._entries[_identity(entry)].carried

    def baseline(self, entry: Entry) -> Snapshot | None:
        """The report to compare this group's with. A run with only a new title, say, keeps the last comparison."""
        if not (old := self._counterpart(entry)):
            return None
        if not self._comparable:
            return OTHER_MEANING
        same = self._same_bytes and (old.stale, old.ends) == (entry.stale, entry.ends)
        with suppress(InputError):
            return (
                self._run.earlier(old.folder)
                if same and not (old.error or old.carried)
                else self._run.said(old.folder)
            )
        return None

    def report_of(self, entry: Entry) -> Files:
        """This group's files, unless they are about something else."""
        old = self._counterpart(entry)
        return self._run.files_in(old.folder) if old and self._comparable else {}

    def refuse_shrinkage(self, build: Callable[[SeriesConfig], Built]) -> None:
        """Where the settings have changed too, the new data is read with the old ones.

        So no edit hides a loss, and none that narrows the rows is taken for one.
        """
        before, now, end = list(self._series.values()), self._groups, self._config.series.end
        if self._same_bytes or not before or any(key.startswith("source.") for key in self._differing):
            return
        if self._differing:
            try:
                now = build(self._before.series.model_copy(update={"end": end, "covariates": {}})).groups
            except InputError:
                if self._differing - self._guessed or "series.every" in self._differing:
                    return
        refuse_shrinkage(before, now, end)

    def _counterpart(self, entry: Entry) -> Entry | None:
        return self._entries.get(_identity(entry))

    def _mostly_other_values(self) -> bool:
        """A file of another name may be this week's export, or one of another disease, and another release may
        read the same file another way. Only the values tell.
        """
        old, new = _values(self._series.values()), _values(self._groups)
        same = [isclose(old[key], new[key]) for key in old.keys() & new.keys() if old[key] or new[key]]
        return 2 * sum(same) < len(same) if same else any(old[key] for key in old.keys() - new.keys())

    def _differing_keys(self) -> set[str]:
        """The keys that give the values another meaning now. A guess that only one run had to make is none."""
        old, new = _meaning(self._before), _meaning(self._config)
        guessed = self._guessed | {one.key for series in self._series.values() for one in series.about.choices}
        differing = _unequal(old, new)
        ids = old.get("source.vecdyn", ()), new.get("source.vecdyn", ())
        if all(ids) and set(ids[0]) <= set(ids[1]):
            differing.discard("source.vecdyn")  # Next year's dataset is more of the same.
        return {key for key in differing if not (key in guessed and None in (old.get(key), new.get(key)))}


def _earlier_name(measure: str, before: Config, config: Config) -> str:
    """A measure that was only renamed is still compared with its last report."""
    old, new = before.each_measure(), config.each_measure()
    gone = [name for name in before.read_measures() if name not in new and measure not in old]
    return next((name for name in gone if _meaning(old[name]) == _meaning(new[measure])), measure)


def _identity(entry: Entry) -> object:
    return entry.rung, frozenset(entry.group.items())


def _meaning(config: Config) -> dict[str, Any]:
    """By key, as `--set` takes them."""
    found: dict[str, Any] = {}
    for block, ignored in SAME_MEANING.items():
        for key, value in getattr(config, block):
            inner = {f".{name}": part for name, part in value} if isinstance(value, Block) else {"": value}
            found |= {f"{block}.{key}{name}": part for name, part in inner.items() if key not in ignored}
    return found


def _unequal(old: dict[str, Any], new: dict[str, Any]) -> set[str]:
    return {key for key in old | new if old.get(key) != new.get(key)}


def _values(groups: Iterable[Series]) -> dict[object, float]:
    return {
        (series.about.group, date): value for series in groups for date, value in complete_values(series).items()
    }
