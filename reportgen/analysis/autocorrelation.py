"""How much a value says about those that follow. Only true calendar neighbours are paired.

statsmodels' `acf` and `acorr_ljungbox` do not count the pairs that gaps leave at each lag, so those two are ours.
Ljung and Box (1978), Biometrika 65, 297-303; with gaps, Stoffer and Toloi (1992), Stat. Probab. Lett. 13, 391-396.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import chdtrc, ndtri
from statsmodels.tsa.stattools import levinson_durbin

from reportgen.analysis.findings.common import Skipped, Test
from reportgen.analysis.findings.description import Memory
from reportgen.analysis.nan_statistics import rms, standardised, varies
from reportgen.analysis.thresholds import FEWEST_TO_MODEL
from reportgen.arrays import Bools, Floats, Ints
from reportgen.calendars import Calendar

FEWEST_PAIRS = 4
PAIRS_TO_RULE_OUT = 20
STRONG_MEMORY = 0.6
PAIRS_FOR_ACF, PAIRS_FOR_PACF = 0.25, 0.6
"""Of the pairs that the first lag leads one to expect. An off-season leaves fewer, all from a season's two ends.
Partial correlations need more, as they magnify any conflict between lags that were measured on unlike periods."""


@dataclass(frozen=True)
class Correlogram:
    """From lag 1."""

    n: int
    products: Floats
    """Each lag's sum of products, over the sum of squares."""
    pairs: Floats
    joint_lags: int

    @property
    def _divisors(self) -> Floats:
        # R's rule under `na.pass`. Without gaps each is n.
        return self.pairs + np.arange(1, len(self.pairs) + 1)

    @property
    def acf(self) -> tuple[float | None, ...]:
        return self.where_paired(PAIRS_FOR_ACF)

    def where_paired(self, share: float) -> tuple[float | None, ...]:
        values = np.clip(self.products * self.n / self._divisors, -1, 1).tolist()
        enough = self.pairs >= np.maximum(FEWEST_PAIRS, share * (self.pairs[0] - np.arange(len(values))))
        return tuple(r if paired else None for r, paired in zip(values, enough, strict=True))

    def band(self, alpha: float) -> float:
        divisors = self._divisors[self.pairs >= FEWEST_PAIRS]
        return float(ndtri(1 - alpha / 2) / np.sqrt(np.median(divisors) if len(divisors) else self.n))

    def ljung_box(self, estimated: int = 0) -> Test | Skipped:
        """`estimated` is the number of ARMA coefficients behind the values."""
        products, pairs = self.products[: self.joint_lags], self.pairs[: self.joint_lags]
        used = pairs >= FEWEST_PAIRS
        if self.joint_lags <= estimated:
            return Skipped("not_applicable")
        if used.sum() <= estimated:
            return Skipped("too_many_gaps")
        statistic = self.n * (self.n + 2) * float(np.sum(products[used] ** 2 / pairs[used]))
        return Test(statistic, float(chdtrc(used.sum() - estimated, statistic)), self.joint_lags)


def correlogram(values: Floats, calendar: Calendar) -> Correlogram:
    """For values that vary, with NaN at the gaps."""
    known = ~np.isnan(values)
    n, present, filled = int(known.sum()), known.astype(float), np.where(known, standardised(values), 0)
    joint_lags = 12 if calendar.per_year == 12 and n >= 30 else min(10, n * 3 // 5)
    past_a_cycle = [round(1.15 * cycle.slots) for cycle in calendar.cycles if cycle.slots <= 52]
    lags = range(1, max(min(max([24, *past_a_cycle]), (n - 1) // 2), joint_lags) + 1)
    products = np.array([filled[lag:] @ filled[:-lag] for lag in lags]) / n
    return Correlogram(n, products, np.array([present[lag:] @ present[:-lag] for lag in lags]), joint_lags)


def neighbours(positions: Ints) -> Bools:
    """For each observation but the last, whether the next is no further off than is usual."""
    gaps = np.diff(positions)
    return gaps <= np.median(gaps)


def lag1(residuals: Floats, positions: Ints) -> float:
    """The correlation between `neighbours`."""
    near = neighbours(positions)
    earlier, later = residuals[:-1][near], residuals[1:][near]
    spread = rms(earlier) * rms(later)
    return float(np.clip(earlier @ later / len(later) / spread, -1, 1)) if spread else 0.0


def measure_memory(values: Floats, calendar: Calendar, alpha: float) -> Memory | Skipped:
    known = ~np.isnan(values)
    if known.sum() < FEWEST_TO_MODEL:
        return Skipped("too_short", FEWEST_TO_MODEL, int(known.sum()))
    paired = known[1:] & known[:-1]
    pairs, later, earlier = int(paired.sum()), values[1:][paired], values[:-1][paired]
    if not varies(values):
        return Skipped("constant")
    if pairs < FEWEST_PAIRS:
        return Skipped("too_many_gaps")
    if not (varies(later) and varies(earlier)):
        return Skipped("not_applicable")
    first = float(np.clip(standardised(later) @ standardised(earlier) / pairs, -1, 1))
    found = correlogram(values, calendar)
    pacf, band, joint = _partial(found.where_paired(PAIRS_FOR_PACF)), found.band(alpha), found.ljung_box()
    return Memory(pairs, first, found.acf, pacf, band, joint, _verdict(joint, first, pairs, band, alpha))


def _partial(acf: tuple[float | None, ...]) -> tuple[float | None, ...]:
    """For as long as the correlations, which gaps can make contradict, allow."""
    known = np.array([1.0, *acf[: acf.index(None) if None in acf else None]])
    with np.errstate(all="ignore"):
        found = levinson_durbin(known, len(known) - 1, isacov=True).pacf[1:]
    partial = found[np.logical_and.accumulate(np.abs(found) < 1 - 1e-9)].tolist()
    return (*partial, *[None] * (len(acf) - len(partial)))


def _verdict(
    joint: Test | Skipped, first: float, pairs: int, band: float, alpha: float
) -> Literal["strong", "some", "alternating", "not detected", "cannot tell"]:
    if isinstance(joint, Skipped) or joint.p_value is None:
        return "cannot tell"
    if joint.p_value >= alpha:
        return "not detected" if pairs >= PAIRS_TO_RULE_OUT else "cannot tell"
    return "strong" if first >= STRONG_MEMORY else "alternating" if first < -band else "some"
