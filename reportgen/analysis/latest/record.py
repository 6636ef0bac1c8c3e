"""Whether the latest value is the highest or the lowest ever, for its time of year, or for a long while."""

from typing import Literal

import numpy as np

from reportgen.analysis.findings.latest import Extreme, LatestStatus
from reportgen.analysis.latest.baseline import FEWEST_FOR_A_RANGE, Baseline
from reportgen.analysis.latest.compare import exceeds
from reportgen.arrays import Floats

LONG_YEARS, LONG_PERIODS = 2, 5
"""An unusual value is the highest "since" a period that lies at least so far back."""
MANY, FEW = 100, 0.03
"""In a record of so many periods, a usual value is remarked on if only this share were as high or as low."""
SIDES: dict[Literal["highest", "lowest"], tuple[int, str]] = {"highest": (1, "above"), "lowest": (-1, "below")}


def find_record(baseline: Baseline, values: Floats, latest: int, status: LatestStatus) -> Extreme | None:
    series = baseline.series
    earlier = np.flatnonzero(~np.isnan(values[:latest]))
    if len(earlier) < FEWEST_FOR_A_RANGE or series.imprecise[latest]:
        return None
    alike = earlier[(latest - earlier) % baseline.slots == 0]
    by_season = baseline.yearly and series.calendar.every in ("month", "quarter")
    for side, (sign, unusual) in SIDES.items():
        # A partial period can outdo a high already, but a part of a sum is no low.
        others = np.where(series.positions == latest, np.nan, series.value if sign > 0 else values)
        rivals = np.flatnonzero(~np.isnan(others) & ~exceeds(sign * values[latest], sign * others))
        if not len(rivals):
            return Extreme(side, "record", series.date(int(earlier[0])))
        if by_season and len(alike) >= FEWEST_FOR_A_RANGE and not np.isin(alike, rivals).any():
            return Extreme(side, "season", series.date(int(earlier[0])))
        if unusual in status and latest - rivals[-1] >= max(LONG_YEARS * series.calendar.per_year, LONG_PERIODS):
            return Extreme(side, "since", series.date(int(rivals[-1])))
        # A short window calls a long spell at an extreme usual.
        if status == "usual" and not baseline.cycle and len(earlier) >= MANY and len(rivals) <= FEW * len(earlier):
            return Extreme(side, "few", series.date(int(earlier[0])), len(rivals))
    return None
