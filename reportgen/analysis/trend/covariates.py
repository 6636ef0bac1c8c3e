"""What moves with the series, once the season, the trend and the autocorrelation are allowed for?

A covariate's lags are tested beside one another. Each test has a share of alpha (Bonferroni's rule, with weights).
The band around the correlations is Bartlett's (1935), for two independent AR(1) series.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from reportgen.analysis import thresholds
from reportgen.analysis.autocorrelation import lag1
from reportgen.analysis.coefficient import Coefficient
from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.covariates import Arms, CovariateLink, Effect, LinkVerdict
from reportgen.analysis.nan_statistics import varies
from reportgen.analysis.regression import partial_out, regress, side_by_side
from reportgen.analysis.study import Study
from reportgen.analysis.terms import lagged, line_through
from reportgen.analysis.trend.joint import Joint
from reportgen.analysis.trend.lag_windows import Window, asked_lags, default_windows, over, testable
from reportgen.analysis.waves import Waves, ample_waves
from reportgen.arrays import Floats

LAGS_SHOWN = 12
SAME_PERIOD, LATER, SUSTAINED, ARMS = 0.45, 0.3, 0.15, 0.1
"""Shares of alpha: for lag 0, for the later default lags together, for their mean, and for a U or a hump."""
FEWEST_FOR_ARMS = 36


def link_covariates(study: Study) -> dict[str, CovariateLink | Skipped]:
    if not study.series.covariates:
        return {}
    study = study.like_with_like(int(study.at[-1])) if len(study.at) else study
    tests = {name: _prepare(study, name) for name in study.series.covariates}
    tested = sum(isinstance(one, _Tests) for one in tests.values())
    return {name: _link(one, tested) if isinstance(one, _Tests) else one for name, one in tests.items()}


@dataclass(frozen=True)
class _Tests:
    """The joint's terms are the windows, then the first one's two arms, then the mean over them all."""

    study: Study
    covariate: Floats
    asked: list[int]
    windows: list[Window]
    joint: Joint
    median: float

    def effect(self, term: int, beside: list[int], window: Window, share: float) -> Effect | None:
        if (fit := self.joint.test(term, beside)) is None:
            return None
        values, scale, alpha = self.joint.values, self.study.scale, self.study.settings.alpha
        per, adjusted = _round_amount(self.covariate), min(fit.p_value / share, 1.0)
        change = fit.change(per / np.nanstd(self.covariate), values, scale, alpha)
        naive = Coefficient.first_of(regress(values, self.joint.terms[:, term], np.ones((len(values), 1)))).p_value
        verdict: LinkVerdict = "no clear link" if adjusted >= alpha else "higher" if fit.value > 0 else "lower"
        return Effect(
            *window, len(values), per, scale.name == "log", change, fit.p_value, adjusted, naive, verdict
        )


def _prepare(study: Study, name: str) -> _Tests | Skipped:
    covariate, asked = study.series.covariates[name], asked_lags(study, name)
    windows = [(lag, lag) for lag in asked] or default_windows(study.series.calendar)
    terms = testable(study.on_scale, covariate, windows, bool(asked))
    # Lags that cannot be told apart are given up, the longest first.
    while isinstance(tests := _on_rows(study, covariate, asked, terms), Skipped) and len(terms) > 1:
        terms.popitem()
    return tests


def _on_rows(study: Study, covariate: Floats, asked: list[int], terms: dict[Window, Floats]) -> _Tests | Skipped:
    positions = np.flatnonzero(np.isfinite(study.on_scale + sum(terms.values())))
    if len(positions) < thresholds.FEWEST_FOR_TREND:
        return Skipped("too_short", thresholds.FEWEST_FOR_TREND, len(positions))
    values, windows = study.on_scale[positions], list(terms)
    columns = [term[positions] for term in terms.values()]
    if not (varies(values) and varies(columns[0])):
        return Skipped("constant")
    median = float(np.median(columns[0]))
    whole = over(covariate, (windows[0][0], windows[-1][1]))[positions]
    columns += [
        np.minimum(columns[0], median),
        np.maximum(columns[0], median),
        np.where(np.isnan(whole), columns[0], whole),
    ]
    table = (side_by_side(*columns) - median) / np.nanstd(covariate)
    joint = Joint(
        study.series, positions, values, table, ample_waves(study.series, positions, values, table[:, 0])
    )
    return joint.refusal(len(windows)) or _Tests(study, covariate, asked, windows, joint, median)


def _link(tests: _Tests, covariates: int) -> CovariateLink:
    study, windows, season, rows = tests.study, tests.windows, tests.joint.season, len(tests.joint.values)
    count, alpha = len(windows), study.settings.alpha
    shares, sustained_share, arms_share = _shares(count, bool(tests.asked), rows, covariates)
    later = list(range(1, count))
    arms = _arms(tests, later, arms_share)
    first = [count, count + 1] if arms else [0]
    besides = [later, *([other for other in first + later if other != term] for term in later)]
    found = map(tests.effect, range(count), besides, windows, shares)
    effects = [effect for effect in found if effect]
    if arms:
        shape: LinkVerdict = "U-shaped" if arms.above.verdict == "higher" else "hump-shaped"
        weaker = max(arms.below, arms.above, key=lambda arm: arm.p_value)
        effects[0] = replace(effects[0], verdict=shape, adjusted_p_value=weaker.adjusted_p_value)
    whole = (0, windows[-1][1])
    sustained = tests.effect(count + 2, [], whole, sustained_share) if sustained_share and not arms else None
    most = max(windows[-1][1], min(LAGS_SHOWN, rows // 4))
    correlations, spread = _correlations(study.on_scale, tests.covariate, season, most)
    return CovariateLink(
        after_season=any(season.pairs.values()),
        effects=tuple(effects),
        correlation_by_lag=correlations,
        band=min(1.0, float(-ndtri(alpha / 2) * spread / np.sqrt(rows))),
        untested_lags=tuple(tests.asked[count:]),
        sustained=sustained,
        arms=arms,
    )


def _shares(windows: int, asked: bool, rows: int, covariates: int) -> tuple[list[float], float, float]:
    """Of alpha: for each window, for their mean and for the arms. A test that is not made has none."""
    later = windows - 1
    lags = [(1 - ARMS) / windows] * windows if asked else [SAME_PERIOD, *[LATER / max(later, 1)] * later]
    sustained, arms = SUSTAINED * (later > 0 and not asked), ARMS * (rows >= FEWEST_FOR_ARMS)
    total = (sum(lags) + sustained + arms) * covariates
    return [share / total for share in lags], sustained / total, arms / total


def _arms(tests: _Tests, later: list[int], share: float) -> Arms | None:
    """Both must pass, with opposite signs, which is far rarer by chance than one: each has twice the share."""
    if not share:
        return None
    left, right = len(tests.windows), len(tests.windows) + 1
    below, above = (
        tests.effect(a, [b, *later], tests.windows[0], 2 * share) for a, b in ((left, right), (right, left))
    )
    opposed = below and above and {below.verdict, above.verdict} == {"higher", "lower"}
    return Arms(tests.median, below, above) if below and above and opposed else None


def _round_amount(covariate: Floats) -> float:
    """The power of ten that is near the covariate's standard deviation: 1 for 0.4 to 4."""
    return float(f"1e{int(np.floor(np.log10(2.5 * np.nanstd(covariate))))}")


def _correlations(
    scaled: Floats, covariate: Floats, season: Waves, most: int
) -> tuple[tuple[float | None, ...], float]:
    """The correlation at each lag, and the factor by which autocorrelation widens its chance scatter."""
    (response, memory), (driver, its_memory) = _anomalies(scaled, season), _anomalies(covariate, season)
    shared = float(np.clip(memory * its_memory, 0, 0.999))
    correlations = tuple(_correlation(response, lagged(driver, lag)) for lag in range(most + 1))
    return correlations, float(np.sqrt((1 + shared) / (1 - shared)))


def _anomalies(values: Floats, season: Waves) -> tuple[Floats, float]:
    """What the season and a line leave, in standard deviations, and its lag-one correlation."""
    positions, left = np.flatnonzero(np.isfinite(values)), np.full(len(values), np.nan)
    others = side_by_side(season.columns(positions), line_through(positions))
    left[positions] = partial_out(values[positions], others)[0] / values[positions].std()
    return left, lag1(left[positions], positions)


def _correlation(first: Floats, second: Floats) -> float | None:
    both = np.isfinite(first + second)
    if both.sum() < thresholds.FEWEST_TO_MODEL or min(first[both].std(), second[both].std()) < 1e-10:
        return None
    return float(np.corrcoef(first[both], second[both])[0, 1])
