"""The latest period against the same time in past seasons or, without a season, the periods before."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.description import Point
from reportgen.analysis.findings.latest import Band, Latest, PastMean, Threshold, ToDate, Usual
from reportgen.analysis.latest.baseline import (
    FEWEST_FOR_A_RANGE,
    Baseline,
    by_year,
    choose_baseline,
    sank_in_first_year,
)
from reportgen.analysis.latest.compare import compare, exceeds, percent_above, status_of, unit_of
from reportgen.analysis.latest.drivers import find_drivers
from reportgen.analysis.latest.pooled_tests import unless_too_uncertain
from reportgen.analysis.latest.record import find_record
from reportgen.analysis.latest.slumps import past_slumps
from reportgen.analysis.latest.to_date import season_to_date
from reportgen.analysis.latest.whole_day import study_by_day
from reportgen.analysis.nan_statistics import ratio
from reportgen.analysis.study import Study, observed, whole_values
from reportgen.analysis.thresholds import FEWEST_BASELINE_SEASONS, THIN_EFFORT
from reportgen.arrays import Bools, Floats, Ints, take
from reportgen.series.off_season import off_season
from reportgen.series.series import Series

OTHER_SITES = 0.05
"""The share of the usual range by which a change of sites must move the past to be worth a word."""


def judge_latest(study: Study) -> Latest | None:
    series, settings, values = study.reported, study.settings, whole_values(study.reported)
    known = np.flatnonzero(~np.isnan(values))
    if not len(known):
        return None
    latest, value = int(known[-1]), float(values[known[-1]])
    this_season = known[known > np.flatnonzero(off_season(series)[:latest]).max(initial=-1)]
    before = int(this_season[-2]) if len(this_season) > 1 else None
    alike = study.like_with_like(latest)
    # A correction or an ignored period is no part of any baseline, but is judged when it is the latest.
    comparable = np.where(series.positions == latest, value, observed(alike.series))
    baseline, slumped = choose_baseline(alike, comparable, latest), np.zeros(len(series), bool)
    if baseline.yearly and series.measure.has_true_zero:
        slumped = _slumps_to_leave_out(baseline, comparable, latest)
        comparable = np.where(slumped, np.nan, comparable)
    whole = not (series.pools or (values[known[:-1]] % 1).any())
    usual, band, early_alert = _judge(alike, baseline, comparable, latest, whole)
    used = usual.positions if isinstance(usual, Usual) else known[:0]
    if isinstance(usual, Usual) and len(used):
        moved = abs(np.sum(comparable[used] - series.value[used])) / len(used)
        other_sites = bool(moved > OTHER_SITES * (usual.high - usual.low))
        without_slump = bool(np.isin(baseline.past(np.array([latest])), np.flatnonzero(slumped)).any())
        usual = replace(usual, other_sites=other_sites, without_slump=without_slump)
    status = (
        unless_too_uncertain(status_of(value, usual), usual, series, latest)
        if isinstance(usual, Usual)
        else "cannot tell"
    )
    drivers = {parts.kind: find_drivers(parts, latest, used) for parts in series.breakdowns}
    return Latest(
        date=series.date(latest),
        value=value,
        status=status,
        position=latest,
        previous=None if before is None else Point(series.date(before), float(values[before])),
        adjacent=before == latest - 1,
        usual=usual,
        band=band and _for_each_periods_sites(band, series, alike.reported),
        to_date=_to_date(baseline, band, values, comparable, latest),
        drivers={kind: found for kind, found in drivers.items() if found},
        threshold=None if settings.threshold is None else _threshold(values[this_season], settings.threshold),
        recent_effort=_recent_effort(series, this_season),
        after_off_season=len(this_season) == 1 < len(known),
        early_alert=early_alert,
        year_ago=None if baseline.yearly else _year_ago(series, values, latest),
        past_mean=_past_mean(series, np.where(series.positions == latest, value, observed(study.series)), latest),
        record=find_record(replace(baseline, series=series), values, latest, status),
        day=_last_whole_day(study) if series.calendar.subdaily else None,
    )


def _slumps_to_leave_out(baseline: Baseline, values: Floats, latest: int) -> Bools:
    """None, if too few years would be left."""
    unit = unit_of(baseline.series, values, np.array([latest]))[0]
    slumped = past_slumps(values[: latest + 1], baseline.series.calendar.per_year, unit)
    slumped = np.pad(slumped, (0, len(values) - len(slumped)))
    return slumped & baseline.knows(np.where(slumped, np.nan, values), latest)


def _judge(
    study: Study, baseline: Baseline, values: Floats, latest: int, whole: bool
) -> tuple[Usual | Skipped, Band | None, float | None]:
    """Until the season is known, or with very few values, there is only the alarm: its level comes third."""
    cycles = study.series.calendar.cycles
    unknown = [cycle for cycle in cycles[:1] if cycle.name == "year" and not study.rules_out(cycle)]
    seasonal = not baseline.cycle and any(cycle in unknown + study.evident for cycle in cycles[:1])
    wanted = Baseline(study.series, cycles[0]) if seasonal else baseline
    needed = FEWEST_FOR_A_RANGE if cycles and not wanted.cycle else FEWEST_BASELINE_SEASONS
    skipped = Skipped("too_short", needed, len(wanted.seasons_found(values, latest)))
    if not baseline.knows(values, latest):
        return skipped, None, None
    usual, band = compare(study, baseline, values, latest, whole)
    if sank_in_first_year(study.series, values, latest):
        seasonal, skipped = True, Skipped("too_short", FEWEST_BASELINE_SEASONS, 0)
    if (seasonal or len(usual.seasons) < needed) and "far" not in status_of(values[latest], usual):
        return skipped, None, usual.alert
    return usual, band, None


def _to_date(
    baseline: Baseline, band: Band | None, values: Floats, comparable: Floats, latest: int
) -> ToDate | None:
    """Without a season the year still has a total, but past years are no guide to a level that moves."""
    series = baseline.series
    if not series.calendar.cycles:
        return None
    carried = np.full(len(series), np.nan)
    grew = bool(band and band.growth[latest - band.positions[0]])
    if band and baseline.cycle and grew:
        carried = take(band.median, series.positions - band.positions[0])
    turns = Baseline(series, baseline.cycle or series.calendar.cycles[-1])
    so_far = season_to_date(turns, values, comparable, carried, latest)
    steady = not baseline.years_back and (baseline.cycle or (baseline.skipped and not grew))
    return so_far if steady else replace(so_far, usual=None)


def _for_each_periods_sites(band: Band, reported: Series, alike: Series) -> Band:
    """The limits are for the latest period's sites, but a chart sets each beside what its own period's caught."""
    mix = reported.site_mix
    if mix is None:
        return band
    seen, moved = take(reported.value, band.positions), take(alike.value, band.positions)
    factor, shift = (1, np.nan_to_num(seen - moved)) if mix.adds else (ratio(seen, moved, 1), 0)
    ends = {name: getattr(band, name) * factor + shift for name in ("median", "low", "high", "alert")}
    return replace(band, **ends)


def _year_ago(series: Series, values: Floats, latest: int) -> Point | None:
    """Of days, the same weekday. The nearest period with a value stands in for one without."""
    if not (year := by_year(series)):
        return None
    around = year.past(np.array([latest]))[0, -1]
    if around[year.neighbours] < 0:
        return None
    around = around[np.argsort(np.abs(around - around[year.neighbours]), kind="stable")]
    # At a year's end, a neighbour of the year before may lie in this one.
    years = series.calendar.start(series.first + np.r_[latest, around]).astype("datetime64[Y]")
    found = around[~np.isnan(take(values, around)) & (years[1:] < years[0])].tolist()
    return Point(series.date(found[0]), float(values[found[0]])) if found else None


def _past_mean(series: Series, values: Floats, latest: int) -> PastMean | None:
    if not (year := by_year(series)):
        return None
    at = np.array([latest])
    past = take(values, year.past(at)[0, :, year.neighbours])
    past = past[~np.isnan(past)]
    if len(past) < FEWEST_BASELINE_SEASONS:
        return None
    above = percent_above(series, values[latest], past.mean(), unit_of(series, values, at)[0], past)
    return PastMean(len(past), float(past.mean()), None if above is None else 100 + above)


def _last_whole_day(study: Study) -> Latest | None:
    day = judge_latest(study_by_day(study))
    return day and replace(day, band=None, to_date=None, threshold=None)


def _recent_effort(series: Series, known: Ints) -> float | None:
    if series.effort is None or len(known) < 4:
        return None
    recent = float(np.median(series.effort[known[-9:-1]]))
    return recent if series.effort[known[-1]] <= THIN_EFFORT * recent else None


def _threshold(values: Floats, threshold: float) -> Threshold:
    streak = int(np.logical_and.accumulate(~exceeds(threshold, values[::-1])).sum())
    return Threshold(threshold, streak > 0, streak)
