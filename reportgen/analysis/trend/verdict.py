"""Is it really going up? One verdict, from the pooled GLS, with what ordinary least squares would have said."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from reportgen.analysis import thresholds
from reportgen.analysis.autocorrelation import lag1
from reportgen.analysis.coefficient import Coefficient
from reportgen.analysis.findings.common import Interval, Skipped
from reportgen.analysis.findings.trend import Evidence, Per, Recent, Settling, Step, Trend
from reportgen.analysis.nan_statistics import rms, rounding_error, varies
from reportgen.analysis.regression import regress
from reportgen.analysis.scale import Scale
from reportgen.analysis.study import Study
from reportgen.analysis.trend.course import with_course
from reportgen.analysis.trend.level import Level, level_of
from reportgen.analysis.trend.limits import vague
from reportgen.analysis.trend.plain_change import way_of_doublings
from reportgen.analysis.trend.recent_step import find_recent_step
from reportgen.analysis.trend.sample import Sample, take_sample
from reportgen.analysis.trend.step import find_step
from reportgen.analysis.waves import FEWEST_YEARS, Waves, fullest_waves, needed_waves, years_covered
from reportgen.analysis.years import season_years
from reportgen.arrays import Ints
from reportgen.calendars import DAYS_A_YEAR, TWO_TURNS
from reportgen.series.series import Series

SETTLING_POINTS = 10
RECENT_SITES = 9
FIRM, WEEKS_HELD = 0.4, 13
"""A new claim needs a p-value below this share of alpha, or below alpha for so many weeks."""
BORNE_OUT = 0.25
"""The least share of a line's rise or fall that the mean of the values must show too."""
LONGEST_STRETCH = 1.25
"""The last third's rate is told for at most this many times its own length."""
OTHER_PACE = 1.25
"""The last third is called faster or slower from this ratio of the rates on."""
IN_A_YEAR: dict[Per, float] = {"month": 12, "week": DAYS_A_YEAR / 7, "day": DAYS_A_YEAR, "hour": 24 * DAYS_A_YEAR}


def assess_trend(study: Study, brief: bool = False) -> Trend:
    """A `brief` one has the same verdict and course, but neither `recent` nor `settling`."""
    study = at_recent_sites(study)
    n = len(study.at)
    moves = n > 1 and varies(study.on_scale)
    if n < thresholds.FEWEST_FOR_TREND:
        trend = Trend("too short", "none", n, True, Skipped("too_short", thresholds.FEWEST_FOR_TREND, n))
        if moves:
            trend = replace(trend, may_be_seasonal=years_covered(study.series, study.at) < TWO_TURNS)
            sample = take_sample(study.series, study.at, study.on_scale[study.at], Waves({}))
            trend = with_course(trend, level_of(study, sample))
    elif moves:
        trend = _assess(study, seasonal_sample(study), brief)
    else:
        trend = Trend("no clear trend", "constant", n, n < thresholds.SHORT_RECORD_POINTS)
    return replace(trend, like_with_like=bool((mix := study.series.site_mix) and mix.is_lasting))


def at_recent_sites(study: Study) -> Study:
    """Like with like, at the sites of a typical period near the end: the very last may lack some."""
    if study.series.site_mix is None:
        return study
    effect = study.series.site_mix.effect
    last = study.at[~np.isnan(effect[study.at])][-RECENT_SITES:]
    return study.like_with_like(int(last[np.argsort(effect[last])[len(last) // 2]])) if len(last) else study


def seasonal_sample(study: Study) -> Sample:
    series, at, values = study.series, study.at, study.on_scale[study.at]
    allowed = {cycle: n for cycle, n in fullest_waves(series, at).pairs.items() if not study.rules_out(cycle)}
    sample = take_sample(series, at, values, needed_waves(Waves(allowed), at, values, study.heeded))
    if regress(values, sample.line, sample.seasonal) is None:
        # The record is a few short bursts, between which the waves could take the line's place.
        return take_sample(series, at, values, Waves({}))
    return sample


def _assess(study: Study, sample: Sample, brief: bool) -> Trend:
    trend = _test(study, sample, regress(sample.values, sample.line, sample.seasonal), brief)
    if _only_on_its_scale(trend, study, sample):
        trend = replace(trend, verdict="no clear trend", evidence="uneven")
        return with_course(trend, level_of(replace(study, scale=Scale("none")), sample))
    level = level_of(study, sample)
    if trend.evidence != "exact":
        alpha = study.settings.alpha
        step = find_recent_step(level, alpha) or find_step(level, sample, alpha)
        trend = replace(trend, step=None if step and _is_next_doubling(step, level) else step)
    trend = with_course(trend, level)
    return replace(trend, recent=None if brief else _lately(trend, level, sample), vague=_vague(trend, study))


def _is_next_doubling(step: Step, level: Level) -> bool:
    """A season that multiplies the last, as that did the one before, looks like a step when it opens."""
    within_a_year = level.positions[-1] - step.position < level.study.series.calendar.per_year
    return bool(within_a_year and step.after > step.before and way_of_doublings(level) > 0)


def _only_on_its_scale(trend: Trend, study: Study, sample: Sample) -> bool:
    """Whether the logs or roots move though the mean does not, as when quiet months fall and busy ones rise."""
    if study.scale.name == "none" or trend.line is None or trend.evidence not in ("clear", "some"):
        return False
    values = study.series.usable[study.at]
    drawn = np.clip(trend.line[study.at], values.min(), values.max())
    moved, claimed = (regress(one, sample.line, sample.seasonal).params[0] for one in (values, drawn))
    return bool(moved * claimed < BORNE_OUT * claimed**2)


def _test(study: Study, sample: Sample, ols: Any, brief: bool) -> Trend:
    series, alpha, plain = study.series, study.settings.alpha, Coefficient.first_of(ols)
    rounding, ends = rounding_error(sample.values), _settling_ends(sample)[-1 if brief else 0 :]
    if exact := rms(ols.resid) <= rounding:
        plain = Coefficient(plain.value if abs(plain.value) > 100 * rounding else 0.0, 0.0, plain.df)
    fits = [plain] if exact else sample.pooled(sample.line, ends=ends)
    fit, span = fits[-1], int(sample.positions[-1] - sample.positions[0])
    evidence: Evidence = "exact" if exact else _evidence(fit, plain, alpha)
    evidence = "unsettled" if evidence == "some" and _unsettled(series, sample, fit, alpha) else evidence
    per, periods = _rate_unit(series, sample.positions)
    by_ols, *changes = (one.change(periods / span, sample.values, study.scale, alpha) for one in (plain, *fits))
    trend = replace(
        _about_record(series, sample),
        verdict=_direction(fit) if evidence in ("clear", "some", "exact") else "no clear trend",
        evidence=evidence,
        per=per,
        percent=study.scale.name == "log",
        change=changes[-1],
        change_per_year=changes[-1] if per == "year" else None,
        slope=fit.value / span,
        se=fit.se / span,
        # The least-squares line follows the points more closely than the pooled slope need do.
        line=study.restore(sample.values.mean() + plain.value / span * (series.positions - study.at.mean())),
    )
    if exact:
        return trend
    settling = _settling(sample, ends, changes)
    trend = replace(trend, p_value=fit.p_value, settling=settling)
    return _beside_ols(trend, by_ols, plain, lag1(ols.resid, sample.positions))


def _beside_ols(trend: Trend, change: Interval, plain: Coefficient, memory: float) -> Trend:
    """Add what OLS claims, and the number of independent values that its residuals are worth."""
    effective = max(1.0, trend.n * (1 - max(memory, 0)) / (1 + max(memory, 0)))
    return replace(
        trend, ols_change=change, ols_p_value=plain.p_value, residual_lag1=memory, effective_n=effective
    )


def _about_record(series: Series, sample: Sample) -> Trend:
    """The fields that do not depend on the test."""
    n = len(sample.positions)
    few_seasons = len(np.unique(season_years(series)[sample.positions])) < thresholds.SHORT_RECORD_SEASONS
    may_be_seasonal = years_covered(series, sample.positions) < TWO_TURNS
    return Trend(
        "no clear trend",
        "none",
        n,
        short_record=n < thresholds.SHORT_RECORD_POINTS or few_seasons or may_be_seasonal,
        harmonics=sum(sample.waves.pairs.values()),
        cycles=tuple(cycle.name for cycle, pairs in sample.waves.pairs.items() if pairs),
        may_be_seasonal=may_be_seasonal,
        block=sample.blocks.periods,
    )


def _direction(fit: Coefficient) -> Literal["rising", "falling", "no clear trend"]:
    return "rising" if fit.value > 0 else "falling" if fit.value < 0 else "no clear trend"


def _evidence(fit: Coefficient, plain: Coefficient, alpha: float) -> Evidence:
    if fit.p_value >= alpha:
        return "fluctuation" if plain.p_value < alpha else "none"
    if _direction(fit) != _direction(plain):
        return "conflict"
    return "clear" if fit.p_value < thresholds.CLEAR_EVIDENCE else "some"


def _unsettled(series: Series, sample: Sample, fit: Coefficient, alpha: float) -> bool:
    """Replays the last weekly runs, so that a p-value near alpha does not switch the verdict on and off.

    A claim ends as soon as p reaches alpha. It begins once p has been well below alpha, or below it for long.
    """
    if fit.p_value < FIRM * alpha or series.calendar.days > 14 or years_covered(series, sample.positions) < 1:
        return False
    last = sample.positions[sample.blocks.stops - 1]
    earlier = last[-1] - np.arange(1, WEEKS_HELD + 1) * 7 / series.calendar.days
    ends = np.unique(np.searchsorted(last, earlier + 0.5))
    ends = ends[ends >= max(thresholds.FEWEST_FOR_TREND, 2 * sample.point_terms.shape[1])].tolist()
    for then in reversed(sample.pooled(sample.line, ends=ends)):
        if not FIRM * alpha <= then.p_value < alpha:
            return then.p_value >= alpha
    return False


def _rate_unit(series: Series, positions: Ints) -> tuple[Per, float]:
    """The time to which the change refers, and its periods. Below a year, the record holds it three times."""
    years, per_year = years_covered(series, positions), series.calendar.per_year
    if years >= FEWEST_YEARS:
        return "year", per_year
    per: Per = next((name for name, turns in IN_A_YEAR.items() if years * turns >= 3), "hour")
    return per, per_year / IN_A_YEAR[per]


def _settling_ends(sample: Sample) -> list[int]:
    """Evenly spaced counts of points, from the fewest that could be tested to all."""
    points = len(sample.points)
    first = max(thresholds.FEWEST_FOR_TREND, points // 5, 3 * (sample.point_terms.shape[1] - 1))
    if year := sample.waves.year:
        elapsed = sample.positions[sample.blocks.starts] - sample.positions[0]
        first = max(first, int(np.searchsorted(elapsed, 2 * year.length)))
    return np.unique(np.linspace(min(first, points), points, SETTLING_POINTS).round().astype(int)).tolist()


def _settling(sample: Sample, ends: list[int], changes: list[Interval]) -> Settling | None:
    if len(ends) < 3:
        return None
    estimate, low, high = np.array([(change.estimate, change.low, change.high) for change in changes]).T
    return Settling(sample.positions[sample.blocks.stops[np.array(ends) - 1] - 1], estimate, low, high)


def _lately(trend: Trend, level: Level, whole: Sample) -> Recent | None:
    """The same test on the last third, with the whole's seasonal terms. A fixed share involves no search."""
    study, count = level.study, max(len(level.positions) // 3, thresholds.FEWEST_FOR_TREND)
    if not trend.change or 2 * count > len(level.positions):
        return None
    at, values, alpha = level.positions[-count:], whole.values[-count:], study.settings.alpha
    sample = take_sample(study.series, at, level.adjusted[-count:], Waves({}))
    if whole.waves.year:
        if years_covered(study.series, at) < TWO_TURNS:
            return None
        sample = take_sample(study.series, at, values, whole.waves)
    if not varies(values) or (ols := regress(sample.values, sample.line, sample.seasonal)) is None:
        return None
    plain = Coefficient.first_of(ols)
    fit = plain if rms(ols.resid) <= rounding_error(values) else sample.pooled(sample.line)[0]
    spans = _rate_unit(study.series, whole.positions)[1] / (at[-1] - at[0])
    change = fit.change(spans, values, study.scale, alpha)
    verdict = _direction(fit) if _evidence(fit, plain, alpha) in ("clear", "some") else "no clear trend"
    recent = Recent(study.series.date(int(at[0])), verdict, fit.p_value, change, None)
    return recent if spans > LONGEST_STRETCH else replace(recent, differs=_departure(recent, trend, trend.change))


def _departure(recent: Recent, trend: Trend, whole: Interval) -> Literal["direction", "faster", "slower"] | None:
    if recent.verdict == "no clear trend" or trend.step or trend.evidence == "exact":
        return None
    way, own = "rose" if recent.verdict == "rising" else "fell", recent.change
    if not trend.has_one_rate and trend.course.endswith(way):
        return None
    if trend.course != way or trend.verdict != recent.verdict:
        # Against the course, or without one, this is a second look at the data, and needs more evidence.
        return "direction" if trend.course == way or recent.p_value < thresholds.CLEAR_EVIDENCE else None
    pace = own.estimate / whole.estimate
    if own.low <= whole.estimate <= own.high or 1 / OTHER_PACE < pace < OTHER_PACE:
        return None
    return "faster" if pace > 1 else "slower"


def _vague(trend: Trend, study: Study) -> bool:
    """A line through the mean that falls by more than twice the mean ends below zero."""
    if not trend.change or not trend.path:
        return False
    room = max(2 * float(np.nanmean(study.series.usable)), trend.path.highest)
    return vague(study, trend.change, room, (study.at[-1] - study.at[0]) / _rate_unit(study.series, study.at)[1])
