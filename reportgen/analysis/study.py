"""What every stage starts from: the values that may be used, and the one judgement of their scale and season."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.analysis.findings.description import Profile
from reportgen.analysis.ignored import ignored_periods
from reportgen.analysis.profiles import profile
from reportgen.analysis.scale import Scale
from reportgen.analysis.scale_choice import choose_scale
from reportgen.arrays import Bools, Floats, Ints
from reportgen.calendars import Cycle
from reportgen.config.analysis import AnalysisConfig
from reportgen.errors import InputError
from reportgen.series.off_season import off_season
from reportgen.series.series import Series, Status

SMALLEST, LARGEST = 1e-50, 1e50
"""Between these sizes no power or product of values that the analysis takes can overflow or vanish."""
MOST_CORRECTIONS = 0.25
"""Falls for each rise. A running total that falls more often is a balance, and its falls are amounts."""


@dataclass(frozen=True)
class Study:
    reported: Series
    series: Series
    """The same, but ignored periods and corrections of a running total are partial, so that no fit uses them."""
    settings: AnalysisConfig
    scale: Scale
    profiles: dict[Cycle, Profile]
    """For each cycle that the record shows twice, the main one first."""
    ignored: Bools

    @cached_property
    def on_scale(self) -> Floats:
        return self.scale.apply(self.series.usable)

    @cached_property
    def at(self) -> Ints:
        """The positions of the usable periods."""
        return np.flatnonzero(~np.isnan(self.on_scale))

    @property
    def evident(self) -> list[Cycle]:
        return [cycle for cycle, found in self.profiles.items() if found.evident]

    @cached_property
    def heeded(self) -> list[Cycle]:
        """The evident cycles, and a year whose test sees only the busy months, or only a few positive pools."""
        known = self.series.pools or off_season(self.series).any()
        return [one for one, found in self.profiles.items() if found.evident or (known and one.name == "year")]

    def rules_out(self, cycle: Cycle) -> bool:
        """Whether no stage allows for such a pattern. A cycle not yet seen twice is not ruled out."""
        return cycle in self.profiles and cycle not in self.heeded

    def like_with_like(self, position: int) -> "Study":
        """The same study, with the values that the sites of this period would have given in every period.

        The totals and the effort stay as they were counted.
        """
        mix = self.series.site_mix
        if mix is None or np.isnan(then := mix.effect[position]) or (mix.adds and self.scale.name != "none"):
            return self
        effect, value = np.where(np.isnan(mix.effect), then, mix.effect), self.series.value
        value = self.bounded(value + (then - effect) if mix.adds else value * (then / effect))
        return replace(
            self, reported=replace(self.reported, value=value), series=replace(self.series, value=value)
        )

    def bounded(self, values: Floats) -> Floats:
        return np.clip(values, *self.series.measure.bounds)

    def restore(self, on_scale: Floats) -> Floats:
        """Back to the data's units, and within what the values can be."""
        return self.bounded(self.scale.invert(on_scale))


def study_of(reported: Series, settings: AnalysisConfig) -> Study:
    _check_sizes(reported)
    ignored = ignored_periods(reported, settings.ignore)
    series = _set_aside(reported, _corrections(reported) | (ignored & ~np.isnan(reported.value)))
    scale = choose_scale(series, settings.transform)
    cycles = sorted(series.cycles, key=lambda cycle: cycle != series.cycle)
    profiles = {cycle: profile(series, cycle, scale) for cycle in cycles}
    return Study(reported, series, settings, scale, profiles, ignored)


def observed(series: Series) -> Floats:
    """The usable values without the interpolated ones, which were never seen and depend on later periods.

    A period that was filled with zero stays: there, no row means that nothing happened.
    """
    filled = series.status == Status.FILLED
    interpolated = any(notice.code == "interpolated" for notice in series.about.notices)
    return np.where(filled & (interpolated | (series.value != 0)), np.nan, series.usable)


def whole_values(series: Series) -> Floats:
    """What can be the latest value: the observed ones, and those that are too imprecise for a fit."""
    return np.where(series.imprecise, series.value, observed(series))


def counted(series: Series, at: Ints) -> bool:
    """Whether these periods' totals are numbers of things. A level or a bare share is not, even if whole."""
    totals = (series.value if series.total is None else series.total)[at]
    amounts = series.measure.may_be_counts and (series.measure.kind != "share" or series.total is not None)
    return amounts and not ((totals < 0).any() or (totals % 1).any())


def _corrections(series: Series) -> Bools:
    """A fall takes back what was reported earlier, and hides the period's own amount."""
    falls = series.usable < 0
    rare = falls.sum() <= MOST_CORRECTIONS * np.sum(series.usable > 0)
    return falls & rare & (series.measure.kind == "running_total")


def _set_aside(series: Series, periods: Bools) -> Series:
    return replace(series, status=np.where(periods, Status.PARTIAL, series.status)) if periods.any() else series


def _check_sizes(series: Series) -> None:
    for name, values in [("The value", series.value), *series.covariates.items()]:
        sizes = np.abs(values)
        for at in np.flatnonzero((sizes > LARGEST) | ((sizes < SMALLEST) & (sizes > 0)))[:1].tolist():
            raise InputError(
                f"{name} is {values[at]:g} in the period of {series.date(at)}. Numbers other than 0 must be "
                f"between {SMALLEST:g} and {LARGEST:g} in size. Use another unit, or, if this one stands for "
                "a missing value, leave its cell empty."
            )
