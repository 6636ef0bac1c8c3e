"""How much of its calendar a series covers. It is the block `series` of `results.json`."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.findings.description import Point
from reportgen.arrays import true_runs
from reportgen.series.off_season import off_season
from reportgen.series.series import Series, Status

LONGEST_GAPS = 8


@dataclass(frozen=True)
class Gap:
    first: str
    last: str
    periods: int


class Extent:
    def __init__(self, series: Series) -> None:
        counts, sampled, closed = np.bincount(series.status, minlength=len(Status)), series.sampled, series.closed
        runs = true_runs(series.status == Status.NOT_SAMPLED).tolist()
        # Neither a weekly closing day nor an off-season is a gap.
        resting = off_season(series)
        gaps = [(start, stop) for start, stop in runs if not (closed[start:stop] | resting[start:stop]).all()]
        longest = sorted(sorted(gaps, key=lambda gap: gap[0] - gap[1])[:LONGEST_GAPS])
        unfinished = [last for last in sampled[-1:] if series.status[last] == Status.PARTIAL]
        self.every, self.periods = series.calendar.every, len(series)
        self.observed, self.not_sampled, self.partial, self.filled = counts.tolist()
        self.zeros = int(np.sum((series.value == 0) & (series.status == Status.OBSERVED)))
        self.whole_numbers = bool(np.all(np.nan_to_num(series.value) % 1 == 0))
        self.first, self.last = series.date(0), series.date(len(series) - 1)
        self.season_start, self.cycle = series.season_start, series.cycle
        self.provisional = next((Point(series.date(at), float(series.value[at])) for at in unfinished), None)
        self.closed = series.dates(np.flatnonzero(closed[:7]))
        self.closing_gap = next((stop - start for start, stop in gaps if stop == len(series)), 0)
        self.off_season = int(resting.sum())
        self.gap_count = len(gaps)
        self.gaps = [Gap(series.date(start), series.date(stop - 1), stop - start) for start, stop in longest]
