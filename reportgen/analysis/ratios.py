"""Each group over a reference group, like with like.

The estimate is Mantel and Haenszel's rate ratio (Rothman and Boice, 1979), whose strata are the periods or, for
groups that were sampled together, each site in each period. Its interval is the jackknife's, on the log scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr, stdtrit
from scipy.stats import false_discovery_control

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.ratios import Design, Ratio, Ratios
from reportgen.analysis.ignored import ignored_periods
from reportgen.analysis.nan_statistics import ratio
from reportgen.analysis.study import counted, observed
from reportgen.arrays import Bools, Floats, Ints
from reportgen.config.analysis import AnalysisConfig
from reportgen.series.series import Series

FEWEST_SITES, FEWEST_PERIODS, MOST_STRETCHES = 3, 4, 8
TOGETHER = 0.8
"""Groups are paired if this share of the smaller one's visits were at the other's sites, in the same periods."""


@dataclass(frozen=True)
class Cells:
    """A group's entry for each site and period."""

    site: np.ndarray
    period: Ints
    """As the calendar numbers it."""
    total: Floats
    effort: Floats
    counts: bool
    """Whether the totals are numbers of things, which are never surer than Poisson's."""

    def where(self, chosen: Bools | Ints) -> "Cells":
        return Cells(self.site[chosen], self.period[chosen], self.total[chosen], self.effort[chosen], self.counts)


def compare_groups(groups: Sequence[Series], reference: str, settings: AnalysisConfig) -> Ratios:
    """The reference's name may be in other capitals."""
    named = [one for one in groups if one.about.name.casefold() == reference.casefold()]
    if not named:
        return Ratios(reference, (None,) * len(groups))
    chosen = max(named, key=lambda one: one.about.name == reference)
    base = _cells(chosen, settings)
    found = [None if one is chosen else _compare(_cells(one, settings), base, settings.alpha) for one in groups]
    tested = {at: one for at, one in enumerate(found) if isinstance(one, Ratio) and one.p_value is not None}
    for at, p_value in zip(tested, false_discovery_control([one.p_value for one in tested.values()]), strict=True):
        if p_value < settings.alpha:
            found[at] = replace(tested[at], verdict="higher" if tested[at].estimate > 1 else "lower")
    return Ratios(chosen.about.name, tuple(found))


def _cells(series: Series, settings: AnalysisConfig) -> Cells | None:
    """None where twice as much means nothing. Only traps are a sample of places; other series are one place."""
    values = np.where(ignored_periods(series, settings.ignore), np.nan, observed(series))
    if not series.measure.has_true_zero or (values < 0).any():
        return None
    at = np.flatnonzero(~np.isnan(values))
    counts = counted(series, at)
    if (sites := series.fieldwork and series.fieldwork.sites) and (cells := sites.cells).effort is not None:
        total, worked = (np.bincount(cells.period, one, len(series)) for one in (cells.total, cells.effort))
        # The sites' catches per effort do not make up a plain total or a median.
        if np.allclose(ratio(total, worked)[at], values[at]):
            names, periods = np.array(cells.names)[cells.part], series.first + cells.period
            return Cells(names, periods, cells.total, cells.effort, counts).where(np.isin(cells.period, at))
    effort = np.ones(len(series)) if series.exposure is None else series.exposure
    found = Cells(np.full(len(series), ""), series.first + series.positions, values * effort, effort, counts)
    return found.where(at[effort[at] > 0])


def _compare(own: Cells | None, base: Cells | None, alpha: float) -> Ratio | Skipped:
    if not (own and base):
        return Skipped("not_applicable")
    codes = np.unique(np.r_[own.site, base.site], return_inverse=True)[1]
    own, base = replace(own, site=codes[: len(own.site)]), replace(base, site=codes[len(own.site) :])
    own, base = own.where(np.isin(own.period, base.period)), base.where(np.isin(base.period, own.period))
    visits = [one.period * len(codes) + one.site for one in (own, base)]
    _, mine, theirs = np.intersect1d(visits[0], visits[1], return_indices=True)
    design: Design = "sites"
    strata = [own.period, base.period]
    if len(mine) and len(mine) >= TOGETHER * min(map(len, visits)):
        own, base, strata, design = own.where(mine), base.where(theirs), [visits[0][mine]] * 2, "paired"
    periods = np.unique(own.period)
    units = [own.site, base.site]
    if min(len(np.unique(one)) for one in units) < FEWEST_SITES:
        if len(periods) < FEWEST_PERIODS:
            return Skipped("too_short", FEWEST_PERIODS, len(periods))
        stretches, design = min(len(periods), MOST_STRETCHES), "time"
        units = [np.searchsorted(periods, one.period) * stretches // len(periods) for one in (own, base)]
    if not base.total.any():
        return Skipped("constant")
    return _estimate(own, base, strata, units, design, alpha)


def _estimate(
    own: Cells, base: Cells, strata: list[Ints], units: list[Ints], design: Design, alpha: float
) -> Ratio:
    unit = np.unique(np.concatenate(units), return_inverse=True)[1]
    mine = np.arange(len(unit)) < len(own.total)
    amounts = np.array([np.r_[own.total, base.total], np.r_[own.effort, base.effort]])
    whole, without = _leave_one_out(np.r_[amounts * mine, amounts * ~mine], np.concatenate(strata), unit)
    sizes = without.shape[1], len(np.unique(own.period))
    found = Ratio(float(whole[0] / whole[1]), None, None, None, "no clear difference", design, *sizes)
    if (without <= 1e-9 * whole[:, None]).any():
        return found
    # Sites of one group, of the other and of both are three samples (Welch, 1947).
    sample = (np.bincount(unit, mine) > 0) + 2 * (np.bincount(unit, ~mine) > 0)
    variance, freedom = _jackknife(
        np.log(without[0] / without[1] / found.estimate), sample, np.bincount(unit, amounts[0])
    )
    variance = max(variance, 1 / own.total.sum() + 1 / base.total.sum() if own.counts and base.counts else 1e-24)
    reach = float(np.exp(min(-stdtrit(freedom, alpha / 2) * np.sqrt(variance), 100)))
    p_value = float(2 * stdtr(freedom, -abs(np.log(found.estimate)) / np.sqrt(variance)))
    return replace(found, low=found.estimate / reach, high=found.estimate * reach, p_value=p_value)


def _leave_one_out(amounts: Floats, strata: Ints, unit: Ints) -> tuple[Floats, Floats]:
    """The ratio's numerator and denominator: of all the entries, and without each unit in turn."""

    def summed(bins: Ints) -> Floats:
        return np.array([np.bincount(bins, row) for row in amounts])

    def terms(sums: Floats) -> Floats:
        total, effort, base_total, base_effort = sums
        return ratio(np.array([total * base_effort, base_total * effort]), (effort + base_effort).round(9))

    stratum, units = np.unique(strata, return_inverse=True)[1], int(unit.max()) + 1
    pairs, pair = np.unique(stratum * units + unit, return_inverse=True)
    sums = summed(stratum)
    around, whole = sums[:, pairs // units], terms(sums).sum(axis=1)
    lost = terms(around) - terms(around - summed(pair))
    return whole, whole[:, None] - np.array([np.bincount(pairs % units, row) for row in lost])


def _jackknife(shifts: Floats, sample: Ints, sizes: np.ndarray) -> tuple[float, float]:
    """The variance, and Satterthwaite's degrees of freedom. Unequal units are worth fewer (Kish, 1965)."""
    parts, freedoms = np.zeros((2, 4))
    for kind in np.unique(sample):
        own, size = shifts[sample == kind], sizes[sample == kind]
        parts[kind] = (len(own) - 1) * own.var() if len(own) > 1 else own[0] ** 2
        freedoms[kind] = max(float(ratio(size.sum() ** 2, np.sum(size**2))) - 1, min(len(own) - 1, 2), 1)
    return float(parts.sum()), float(ratio(parts.sum() ** 2, ratio(parts**2, freedoms).sum(), 1))
