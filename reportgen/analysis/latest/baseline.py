"""Which past periods a period is compared with."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.study import Study
from reportgen.analysis.thresholds import BASELINE_SEASONS, FEWEST_BASELINE_SEASONS
from reportgen.arrays import Floats, Ints, take
from reportgen.calendars import DAY, Cycle
from reportgen.series.series import Series

PERIODS_BEFORE = 10
"""The baseline of a calendar that has no cycle."""

MOST_CHECKED = 4000
"""About this many of the latest periods are judged, to count how often the alert has fired."""


@dataclass(frozen=True)
class Baseline:
    series: Series
    cycle: Cycle | None
    """None: the periods just before, each of which counts as a season."""

    @property
    def slots(self) -> int:
        return self.cycle.slots if self.cycle else 1

    @property
    def stride(self) -> int:
        """A day's neighbours in past years are the same weekday of the weeks around it."""
        return 7 if self.series.calendar.seconds == DAY and self.slots > 7 else 1

    @property
    def neighbours(self) -> int:
        calendar = self.series.calendar
        slots = calendar.cycles[0].slots if calendar.subdaily else self.slots
        return 2 if slots >= 52 else 1 if slots >= 26 else 0

    def keys(self, positions: Ints) -> Ints:
        """Season times slots plus slot. Week 53 and 29 February repeat the key before."""
        if not self.cycle:
            return positions
        season, slot = self.series.place(self.cycle, positions)
        return season * self.slots + slot

    def _positions(self, keys: Ints) -> Ints:
        """The first period that has each key, which may lie outside the record."""
        length = self.cycle.length if self.cycle else 1
        ends = (np.array([keys.min(), keys.max()]) - self.keys(np.array([0]))) * length / self.slots
        near = np.arange(int(ends[0]) - 4, int(ends[1]) + 5)
        return near[np.searchsorted(self.keys(near), keys)]

    def seasons(self, latest: int) -> Ints:
        """The periods of the last seasons, by season and slot. The last season holds `latest`."""
        first, key = self.keys(np.array([0, latest])) // self.slots, self.keys(np.array([latest]))[0]
        count = np.clip(first[1] - first[0] + 1 - FEWEST_BASELINE_SEASONS, 1, max(2, MOST_CHECKED // self.slots))
        keys = np.arange(first[1] + 1 - count, first[1] + 1)[:, None] * self.slots + np.arange(self.slots)
        return np.where(keys == key, latest, self._positions(keys))

    def past(self, positions: Ints) -> Ints:
        """Adds two axes: the past seasons, oldest first, and the same slot with its neighbours."""
        back = np.arange(BASELINE_SEASONS if self.cycle else PERIODS_BEFORE, 0, -1)
        same = self._positions(self.keys(positions)[..., None] - back * self.slots)
        if self.cycle and self.cycle.length % 1 and not self.neighbours:
            # Four weeks slip against the year, so the same slot can lie almost a period from the same dates.
            same = positions[..., None] - np.round(back * self.cycle.length).astype(int)
        if self.stride == 7:
            same += (positions[..., None] - same + 3) % 7 - 3
        return same[..., None] + self.stride * np.arange(-self.neighbours, self.neighbours + 1)

    def seasons_found(self, values: Floats, position: int) -> Ints:
        """The past seasons that have a value for this period, oldest first."""
        at = np.array([position])
        found = (~np.isnan(take(values, self.past(at)[0]))).sum(axis=1) > 0
        season = self.keys(at)[0] // self.slots if self.cycle else int(self.series.date(position)[:-6])
        return (season - np.arange(len(found), 0, -1))[found]


def choose_baseline(study: Study, values: Floats, latest: int) -> Baseline:
    """The longest cycle of which enough turns are known at this time, or else the shortest.

    Readings are compared with the days just before, unless the weekday evidently matters.
    """
    series = study.series
    baselines = [Baseline(series, cycle) for cycle in series.calendar.cycles] or [Baseline(series, None)]
    known = [one for one in baselines if len(one.seasons_found(values, latest)) >= FEWEST_BASELINE_SEASONS]
    if series.calendar.subdaily and baselines[-1].cycle not in study.evident:
        known.reverse()
    return known[-1] if known else baselines[0]
