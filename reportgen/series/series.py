"""One value for each period of a calendar: all that the later stages know of the data."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, Times
from reportgen.calendars import TWO_TURNS, Calendar, Cycle
from reportgen.series.measure import Measure
from reportgen.series.record import About


class Status(IntEnum):
    OBSERVED = 0
    NOT_SAMPLED = 1
    PARTIAL = 2
    FILLED = 3

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True)
class Breakdown:
    """The series split by site or by species: one entry for each period in which a part was sampled."""

    kind: Literal["site", "species"]
    names: tuple[str, ...]
    period: Ints
    """Positions in the series."""
    part: Ints
    """Positions in `names`."""
    total: Floats
    effort: Floats | None
    """The part's own exposure, where the series is a rate."""
    absent_is_zero: bool = False
    """Whether a part without an entry had nothing, as a species that was not caught, and did not go unsampled."""
    low: Floats | None = None
    high: Floats | None = None
    """For infection rates: the 95% limits of each `total / effort`."""


@dataclass(frozen=True)
class Pools:
    """The pooled tests behind each period's value."""

    tested: Ints
    """The pools that have a size and a result."""
    positive: Ints
    insects: Ints
    all_positive: Bools
    """Where the value is therefore only a lower bound."""
    unused: Ints
    """The pools that lack a size or a result, and are in none of the other counts."""
    imprecise: Bools
    """Where so few insects were tested that the value would mislead. It is reported, but never fitted."""


@dataclass(frozen=True)
class SiteMix:
    """What the choice of sites does to each period's value, where that choice changes."""

    effect: Floats
    """The level of the sites that were sampled. Only its ratios, or its differences, mean anything."""
    adds: bool = False
    """Whether it is added to the value, and does not multiply it."""
    renewed: tuple[int, ...] = ()
    """The periods in which every site was new for good, so that no site links the times before and after."""

    @property
    def is_lasting(self) -> bool:
        """A row that is missing here and there is no change of sites to speak of."""
        effect = self.effect[~np.isnan(self.effect)]
        return bool(self.renewed) or bool(np.mean(np.isclose(effect, np.median(effect))) < 0.98)


@dataclass(frozen=True)
class SiteCatches:
    """Beside the `cells`, which always have an effort, each array has an entry for each of their names."""

    cells: Breakdown
    collections: Ints
    se: Floats
    low: Floats
    high: Floats
    """Of the catch per effort over the whole record."""
    latitude: Floats
    longitude: Floats
    """NaN where not known."""
    swapped: Bools


@dataclass(frozen=True)
class OwnRecord:
    """One species in each period."""

    total: Floats
    exposure: Floats
    site_mix: SiteMix | None
    unrecorded: bool
    """Whether some collections are no effort for it, as their datasets never record it."""


@dataclass(frozen=True)
class SpeciesCatch:
    name: str
    total: float
    sites: int
    first: str
    absent_before: bool
    own: OwnRecord | None
    """For the main species."""


@dataclass(frozen=True)
class Fieldwork:
    """The collections behind a series of trap data."""

    measure: Measure
    """Of the sites' and species' values: the series' own, or the catch per collection if that has no effort."""
    collections: int
    effort: float
    first: str
    last: str
    """Days."""
    total: Floats
    """The catch of each period."""
    site_count: int
    methods: dict[str, dict[str, int]]
    sexes_and_stages: dict[str, dict[str, int]]
    """For each such column, its collections or rows of each kind."""
    sites: SiteCatches | None
    species: tuple[SpeciesCatch, ...]
    """The commonest first, where there are several."""


@dataclass(frozen=True)
class Series:
    """Every array has one entry for each period, with no period skipped."""

    calendar: Calendar
    first: int
    """The calendar's number for the first period."""
    value: Floats
    """NaN where not sampled."""
    status: Ints
    rows: Ints
    about: About
    measure: Measure
    effort: Floats | None = None
    """Where the series is a rate: `value` is `total / exposure`. Of pools, the insects and the positive pools."""
    total: Floats | None = None
    season_start: int = 1
    covariates: dict[str, Floats] = field(default_factory=dict)
    breakdowns: tuple[Breakdown, ...] = ()
    site_mix: SiteMix | None = None
    low: Floats | None = None
    high: Floats | None = None
    """The 95% sampling interval, where values have one. NaN for a period that has none."""
    pools: Pools | None = None
    """For an infection rate or a vector index."""
    only_species: str = ""
    """Of a catch that has no breakdown by species, because it is all of this one."""
    fieldwork: Fieldwork | None = None

    def __len__(self) -> int:
        return len(self.value)

    @property
    def exposure(self) -> Floats | None:
        """The effort in the units that a value is for, such as hundreds of thousands of people."""
        if self.effort is None:
            return None
        exposure = self.effort / self.measure.times
        if self.pools and self.measure.is_infection_rate:
            # A pool that is positive hides any further infected insect, so its insects count for less.
            np.divide(self.pools.positive, self.value, out=exposure, where=self.pools.positive > 0)
        return exposure

    @property
    def usable(self) -> Floats:
        """The values that fits and comparisons may use: NaN where not sampled, partial or imprecise."""
        return np.where((self.status == Status.PARTIAL) | self.imprecise, np.nan, self.value)

    @property
    def imprecise(self) -> Bools:
        return self.pools.imprecise if self.pools else np.zeros(len(self), bool)

    @property
    def sampled(self) -> Ints:
        """The positions of the periods that have data of their own, whole or partial."""
        return np.flatnonzero(np.isin(self.status, (Status.OBSERVED, Status.PARTIAL)))

    @property
    def closed(self) -> Bools:
        """In four weeks or more of daily data, a weekday that is never sampled: a shop's Sundays."""
        if self.calendar.every != "day" or len(self) < 28:
            return np.zeros(len(self), bool)
        return ~np.isin(self.positions % 7, np.flatnonzero(self.status != Status.NOT_SAMPLED) % 7)

    @property
    def positions(self) -> Ints:
        return np.arange(len(self))

    @property
    def starts(self) -> Times:
        return self.calendar.start(self.first + self.positions)

    @property
    def cycles(self) -> tuple[Cycle, ...]:
        """The cycles of which the record shows nearly two turns or more, shortest first."""
        known = np.flatnonzero(~np.isnan(self.usable))
        span = known[-1] - known[0] + 1 if len(known) else 0
        return tuple(cycle for cycle in self.calendar.cycles if span >= TWO_TURNS * cycle.length)

    @property
    def cycle(self) -> Cycle | None:
        """The main cycle: the day for readings within a day, otherwise the longest that the record shows."""
        cycles = self.cycles
        return cycles[0 if self.calendar.subdaily else -1] if cycles else None

    def of_species(self, name: str) -> "Series":
        """One of the main species as a series of its own."""
        assert self.fieldwork
        (own,) = (one.own for one in self.fieldwork.species if one.name == name and one.own)
        measure, sampled = self.fieldwork.measure, own.exposure > 0
        value = own.total / np.where(sampled, own.exposure, np.nan)
        status = np.where(self.status == Status.PARTIAL, Status.PARTIAL, Status.OBSERVED)
        return Series(
            *(self.calendar, self.first, value, np.where(sampled, status, Status.NOT_SAMPLED), self.rows),
            *(About(name), measure),
            effort=own.exposure * measure.times if measure.per else None,
            total=own.total if measure.per else None,
            season_start=self.season_start,
            site_mix=own.site_mix,
        )

    def dates(self, positions: Ints) -> list[str]:
        """ISO dates of periods, which may lie beyond the end."""
        return self.calendar.iso(self.first + positions)

    def date(self, position: int) -> str:
        return self.dates(np.array([position]))[0]

    def place(self, cycle: Cycle, positions: Ints | None = None) -> tuple[Ints, Ints]:
        """Each period's season and its slot in that season."""
        numbers = self.first + (self.positions if positions is None else positions)
        return self.calendar.place(numbers, cycle, self.season_start)
