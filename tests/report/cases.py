"""For each section, the changes to the made-up findings that bring out each of its sentences."""

from dataclasses import replace
from typing import get_args

import numpy as np

from reportgen.analysis.findings.changes import Changes, Revision
from reportgen.analysis.findings.common import Interval, Reason, Skipped, Stretch
from reportgen.analysis.findings.common import Test as Result
from reportgen.analysis.findings.covariates import Arms
from reportgen.analysis.findings.description import Point
from reportgen.analysis.findings.latest import Driver, Extreme, PastMean, Threshold
from reportgen.analysis.findings.models import Outlier
from reportgen.analysis.findings.stale import Stale
from reportgen.analysis.findings.trend import Event, Recent, Step
from reportgen.calendars import Calendar
from reportgen.config.analysis import ModelConfig
from reportgen.series.measure import Measure
from reportgen.series.record import Choice, Notice, NoticeCode
from reportgen.series.series import Pools, Status
from reportgen.sources.fetched import Credit, Origin
from reportgen.table.ledger import LedgerStep, StepCode
from tests.report import fieldwork_cases
from tests.report.made_up import AHEAD, DESCRIPTION, EFFECT, LATEST, SHORT, SLOTS, SUBJECT, VALUES, varied
from tests.support import make_series


def marked(status, positions):
    marks = np.where(np.isin(np.arange(45), positions), status, Status.OBSERVED)
    return {"series.status": marks, "series.value": np.where(marks == Status.NOT_SAMPLED, np.nan, VALUES)}


def every(spacing, **anchor):
    calendar = Calendar(spacing, **anchor)
    last = int(calendar.number(np.array(["2007-09-12T14"], "datetime64[s]"))[0])
    before, latest = calendar.iso(np.array([last - 1, last]))
    return {
        "series.calendar": calendar,
        "series.first": last - 44,
        "latest.date": latest,
        "latest.previous.date": before,
    }


def cycle(name):
    slots = np.arange({"week": 7.0, "day": 24.0}[name])
    profile = replace(
        DESCRIPTION.profiles[0], cycle=name, median=slots, low=slots, high=slots, peak_slot=5, peak_span=(5, 5)
    )
    bands = {f"latest.band.{part}": slots for part in ("median", "low", "high")}
    bands["latest.band.positions"] = 45 + np.arange(-len(slots), 0)
    names = {"latest.usual.cycle": name, "latest.to_date.cycle": name, "description.decomposition.cycle": name}
    return every("day" if name == "week" else "hour") | bands | names | {"description.profiles": (profile,)}


def notices(count):
    names = ("2006-01-01", "")[: 1 + (count > 1)]
    return tuple(
        Notice(code, count, "sample_sex", names if code == "mixed" else names[:1], (5, 1))
        for code in get_args(NoticeCode)
    )


def steps(lost):
    return tuple(LedgerStep(code, 99 - lost * n, 99 - lost * (n + 1)) for n, code in enumerate(get_args(StepCode)))


def drivers(share, usual):
    return {"latest.drivers": {"site": tuple(Driver(f"Mill {n}", 80, usual, share / n) for n in range(1, 5))}}


def pooled(tested, positive, estimator="firth", unused=0, imprecise=()):
    counts = (np.full(45, count) for count in (tested, positive, 30 * tested - 29 * (tested == 1)))
    pools = Pools(*counts, np.full(45, 0 < tested == positive), np.full(45, unused), np.isin(range(45), imprecise))
    measure = Measure("share", "", "sum", "tested", 1000, 1000, estimator=estimator)
    rate = {
        "series.measure": measure,
        "series.about.label": "Infection rate",
        "series.effort": 1.0 * pools.insects,
    }
    return MEAN | INTERVALS | rate | {"series.pools": pools}


def index(*counts, **keys):
    measure = Measure("amount", "", "sum", "collection", estimator="firth")
    return pooled(*counts, **keys) | TRAPS | {"series.measure": measure, "series.about.label": "Vector index"}


INTERVALS = {"series.low": VALUES / 2, "series.high": 3 * VALUES}
MEAN = {"latest.to_date.kind": "mean", "latest.to_date.value": 38.2, "latest.to_date.usual": 25}
LEVEL = MEAN | {"series.measure": Measure("level", "°C")}
TRAPS = {"series.measure": Measure("amount", "", "sum", "collection"), "series.effort": np.full(45, 22.0)}
RATE = {"series.measure": Measure("amount", "cases", "sum", "population", 1e5), "series.effort": np.full(45, 2e5)}
SHARE = {"series.measure": Measure("share", "", "sum", "tested", 100, 100), "series.effort": np.full(45, 640.0)}
RATE |= MEAN
SHARE |= MEAN | {"series.about.label": "Positive as a share of tested", "latest.value": 62}
UNJUDGED = {"latest.status": "cannot tell", "latest.usual": Skipped("too_short", 3), "latest.to_date": None}
NO_SEASON = {"description.profiles": (), "latest.usual.cycle": None, "latest.to_date": None}
FLAT = {"description.summary.sd": 0.0, "description.profiles": ()}


def course(name, start=12.34, end=88.8, turn=None):
    points = {"start.value": start, "end.value": end, "turn": turn and Point("2006-02-01", turn), "course": name}
    return {"trend.course": name} | {f"trend.path.{key}": value for key, value in points.items()}


def lately(differs):
    return {"trend.recent": Recent("2006-04-01", "rising", 0.002, Interval(7.7, 5, 9), differs)}


def event(verdict, *limits, vague=False):
    return Event("2006-02-01", verdict, 0.006, False, Interval(*limits), vague, 25, 20, 24.2, 31.9, VALUES - 5)


RISE = course("rose") | {
    "trend.verdict": "rising",
    "trend.evidence": "clear",
    "trend.change": Interval(3.14, 1.2, 5.1),
    "trend.p_value": 0.004,
}
FALL = (
    RISE
    | course("fell", 88.8, 0.1234)
    | {
        "trend.verdict": "falling",
        "trend.change": Interval(-3, -3.02, -2.98),
        "trend.ols_change.estimate": -3,
    }
)
STEP_DOWN = {"trend.step": Step("2005-12-01", "2006-01-01", 60.2, 21.7, 0.003, VALUES), "trend.course": "fell"}
STEP_UP = STEP_DOWN | {"trend.step.before": 5, "trend.course": "rose"}
EVENTS = {
    "spraying": event("lower", -12.1, -20, -4.2),
    "the flood": event("higher", 8, 2, 14),
    "new traps": event("no clear change", 1, -5, 7),
    "the audit": Skipped("too_short"),
}
VAGUE_EVENTS = {name: replace(one, vague=True) for name, one in list(EVENTS.items())[:3]}
HIGH, LOW = Point("2005-03-01", 71.4), Point("2006-09-01", 28.8)
DRIFT = {"trend.path.ends_apart": True}
COURSES = {
    "a fall along a line": FALL | {"trend.path.straight": True} | lately("slower"),
    "a rise along a line": RISE | NO_SEASON | {"trend.path.straight": True} | lately("faster"),
    "a line of another pace": RISE | {"trend.path.straight": True, "trend.path.end.value": 500},
    "a rise with vague limits": RISE | {"trend.vague": True},
    "an unsteady rise from a low": course("rose", turn=4.4) | lately("direction"),
    "a sudden fall from a high": course("fell", 70, 3, 90)
    | {"trend.path.steepest": (Point("2006-03-01", 80), Point("2006-09-01", 9))},
    "a peak, and a rebound": course("rose, then fell", 12, 50, 97.3)
    | {"trend.path.rebound": Point("2007-01-01", 38)},
    "a trough, and a rebound": course("fell, then rose", 50, 30, 4)
    | {"trend.path.rebound": Point("2007-01-01", 38)},
    "a rise with a setback": course("rose") | {"trend.path.setback": (HIGH, LOW)},
    "a fall with a setback": course("fell", 88, 12)
    | {"trend.path.setback": (Point("2005-03-01", 28), Point("2006-09-01", 71))},
    **{
        f"a setback to {end} within a month": course("rose")
        | {"trend.path.setback": (HIGH, replace(HIGH, value=end))}
        for end in (30, 99)
    },
    "a rise, and a swing since": course("rose", 12, 50) | {"trend.path.rebound": HIGH, "trend.path.swing": LOW},
    "a fall, and a swing since": course("fell", 88, 50) | {"trend.path.rebound": LOW, "trend.path.swing": HIGH},
    "a rise that levelled": course("rose, then levelled", turn=86) | NO_SEASON,
    "a fall that levelled": course("fell, then levelled", 88, 12, 13),
    "a level far from its season": RISE | {"trend.cycles": ("year",)},
    "a level that stays": {"trend.path.lowest": 30.001, "trend.path.highest": 30.002},
    "wide limits": {"trend.vague": True},
    "wide swings": {"trend.path.extremes": (Point("2005-03-01", 21.4), Point("2006-09-01", 38.8))},
    "wide swings down": {"trend.path.extremes": (Point("2006-09-01", 21.4), Point("2005-03-01", 38.8))},
    "wide swings, and where they ended": {
        "trend.path.extremes": (LOW, HIGH),
        "trend.path.block": 1,
        "trend.path.end.value": VALUES[-1],
        "trend.path.start.value": VALUES[-1],
        "trend.cycles": (),
    },
    "a drift": DRIFT | {"trend.path.end.value": 37},
    "a drift from end to end": DRIFT | course("no clear change", 21.4, 38.8) | {"trend.vague": True},
    "a rise over many days of readings": RISE | every("720min") | NO_SEASON,
    "first signs": {"trend.evidence": "unsettled"},
    "other sites": NO_SEASON | {"trend.like_with_like": True},
    "a recent fall after a rise": course("rose") | STEP_DOWN | {"trend.step.recent": True},
    "a recent rise": STEP_UP | {"trend.step.recent": True},
    **{
        f"a rebound before a step, after it {way}": course(way) | STEP_DOWN | {"trend.path.rebound": HIGH}
        for way in ("rose", "fell")
    },
    "a restless level after a step": STEP_DOWN | {"trend.step.since": SUBJECT.findings.trend.path},
    "a rise in a short record": course("rose") | {"trend.verdict": "too short", "trend.n": 9},
    "few values, from lowest to highest": {"trend.verdict": "too short", "series.value": np.sort(VALUES)},
    "few values, with a peak between": {"trend.verdict": "too short", "series.value": np.roll(VALUES, 5)},
    **{f"an event: {name}": NO_SEASON | {"events": {name: one}} for name, one in EVENTS.items()},
    **{f"a vague event: {name}": {"events": {name: one}} for name, one in VAGUE_EVENTS.items()},
    "a slow change that faded": {"events": {"the ban": replace(EVENTS["spraying"], onset=7, faded=True)}},
    "many events": {"events": EVENTS},
    "another course": course("rose") | {"changes": Changes(True, earlier_course="no clear change")},
}
MOVES = {
    "up": {},
    "first": {"latest.previous": None},
    "same": {"latest.previous.value": 112},
    "near": {"latest.previous.value": 112.2},
    "down, after a gap": {"latest.previous": Point("2007-05-01", 140), "latest.adjacent": False},
}
CHANGES = Changes(True, "2007-08-01", "usual", "rising", 1, 1, 1, (Revision("2007-07-01", 28, 31.5),))
STALE = {
    "forecast": Skipped("stale"),
    "latest.status": "far above usual",
    "latest.threshold": Threshold(100, True, 3),
}
FIT, PROFILE = "models.models.line", "description.profiles.0"
CHECKS, OUTLIER = f"{FIT}.checks", Outlier("2007-09-01", 112, 34, 6)
ASSUMPTIONS = ("linearity", "normality", "constant_variance", "independence")

WINTERS = [month for month in range(3, 45) if month % 12 in (0, 1, 11)]
SPAN = Stretch("2005-01-01", "2005-06-01", 12, 6)

NEXT_SEASON = {"forecast.next_season": True, "forecast.periods.1.forecast": 125}
NAMED = {"forecast.model": "line", "forecast.members": (), "forecast.weights": {}}
SUMMARY = {
    **{
        f"{kind}, {judged}, {move}": measure | usual | change
        for kind, measure in (("an amount", {}), ("a level", LEVEL))
        for judged, usual in (("judged", {}), ("unjudged", UNJUDGED))
        for move, change in MOVES.items()
    },
    **{
        status: {"latest.status": status}
        for status in ("far below usual", "below usual", "usual", "far above usual")
    },
    "a single case": {"latest.value": 1, "latest.previous.value": 1},
    "traps, with little effort": TRAPS | MEAN | {"latest.recent_effort": 44},
    "a rate for 100,000 people": RATE,
    "a share": SHARE,
    "a label that says what it is per": RATE | {"series.about.label": "Cases per 100,000 population"},
    "a quantity without a name": {"series.about.label": "Value"},
    "a title row as the label": {"series.about.label": "pH of the river, monthly (filtered)."},
    "a label that is per something else": RATE | {"series.about.label": "Cases per county"},
    **{
        spacing: every(spacing) | NO_SEASON
        for spacing in ("week", "epiweek", "week52", "fortnight", "quarter", "year", "5min")
    },
    "weeks from Wednesday": every("week", anchor=6) | NO_SEASON,
    "four weeks": every("4week", anchor=3) | NO_SEASON,
    "by the weekday": cycle("week"),
    "by the hour": cycle("day"),
    "hours by the week": every("hour") | NO_SEASON | {"latest.usual.cycle": "week"},
    "days too few to judge": every("day") | UNJUDGED,
    "one year short": UNJUDGED | {"latest.usual.needed": 1},
    **{
        f"one usual value {name}": change | {"latest.usual.low": 41}
        for name, change in (("in the year", {}), ("on the weekday", cycle("week")), ("lately", NO_SEASON))
    },
    "steady growth, in seasons from May": {"latest.usual.growth": 9, "series.season_start": 5},
    "growth, and what it led to expect": {"latest.usual.growth": 9, "latest.usual.expected": 33},
    "a holiday, at other sites": {"latest.usual.holiday": True, "latest.usual.other_sites": True},
    "a slump left out": {"latest.usual.without_slump": True},
    **{
        f"{count} as {side}": {"latest.record": Extreme(side, "few", "2004-01-01", count)}
        for side in ("highest", "lowest")
        for count in (1, 4)
    },
    "a wave left out": NO_SEASON | {"latest.usual.without_wave": True},
    "just above": {"latest.usual.high": 111.999},
    "just below": {"latest.status": "below usual", "latest.usual.low": 112.001, "latest.usual.high": 150},
    "an early alarm out of reach": UNJUDGED | {"latest.early_alert": 15000},
    **{
        f"the {side} of the {among}": {"latest.record": Extreme(side, among, "2004-01-01")}
        for side, among in (("highest", "record"), ("lowest", "season"), ("highest", "since"))
    },
    "steady decline": {"latest.usual.growth": -9},
    "no evident season": {"description.profiles": ()},
    "one usual value at the same time": {"description.profiles": (), "latest.usual.low": 41},
    "beside the five-year mean": {"latest.past_mean": PastMean(5, 25, 448)},
    "an early alarm": NO_SEASON | {"latest.status": "far above usual", "latest.usual.ignores": "year"},
    "an early alarm that has passed": UNJUDGED | {"latest.early_alert": 150, "latest.previous.value": 900},
    "no early alarm": UNJUDGED | {"latest.early_alert": 150, "latest.year_ago": Point("2006-09-01", 43)},
    **{
        f"{count} years back, {name}": NO_SEASON | {"latest.usual.years_back": count, "ignored": spans}
        for count in (1, 2)
        for name, spans in (("in a slump", ()), ("past what is ignored", (SPAN,)))
    },
    "after the off-season": {"latest.previous": None, "latest.after_off_season": True},
    **{
        f"off-seasons, and {len(gaps)} gaps": marked(Status.NOT_SAMPLED, [*WINTERS, *gaps])
        for gaps in ([], [6], [6, 19])
    },
    **{
        f"the last whole day, {judged}, {move}": cycle("day")
        | LEVEL
        | usual
        | {"latest.day": varied(usual | change).findings.latest}
        for judged, usual in (("judged", {"latest.usual.cycle": None}), ("unjudged", UNJUDGED))
        for move, change in MOVES.items()
    },
    "a whole day's total, and an alarm since": cycle("day")
    | {"latest.day": replace(LATEST, usual=replace(LATEST.usual, cycle=None)), "latest.status": "far above usual"},
    "a season with gaps": {"latest.to_date.missing": 2},
    "a season's end": {"latest.to_date.ended": True},
    "the end of a season with gaps": {"latest.to_date.ended": True, "latest.to_date.missing": 2},
    "the end of a season of levels": LEVEL | {"latest.to_date.ended": True},
    "a first season": {"latest.to_date.usual": None},
    "a first season of levels": LEVEL | {"latest.to_date.usual": None},
    "one site in excess": drivers(0.71, 4),
    "one site has most": drivers(0.71, None),
    "one site has all": drivers(1, None),
    "under the threshold": {"latest.threshold": Threshold(200, False, 0)},
    "at the threshold": {"latest.threshold": Threshold(100, True, 1)},
    "long at the threshold": {"latest.threshold": Threshold(100, True, 3)},
    "stale": STALE | {"stale": Stale("2007-09-01", "6 weeks")},
    "a group that stopped": STALE
    | {"stale": Stale("2007-09-01", None, "2008-04-01"), "latest.threshold.reached": False},
    "a group out of its season": STALE | {"stale": Stale("2007-09-01", None, "2008-04-01", True)},
    "all zeros": FLAT | {"latest.value": 0},
    "never changed": FLAT,
    "one value": FLAT
    | UNJUDGED
    | {"series.value": VALUES[:1], "series.status": np.zeros(1, int), "latest.position": 0},
    "no complete period": {"latest": None, "description": None},
    "a clear rise in percent": RISE | NO_SEASON | {"trend.percent": True},
    "a rise within one year": RISE
    | {"trend.evidence": "some", "trend.per": "month", "trend.may_be_seasonal": True},
    "a sure fall in a short record": FALL | {"trend.short_record": True, "trend.per": "week"},
    "an exact line": RISE | {"trend.evidence": "exact", "trend.per": "day"},
    "an exact level": {"trend.evidence": "exact"},
    "no trend in a short record": {"trend.evidence": "none", "trend.short_record": True, "trend.per": "hour"},
    **COURSES,
    "a trend in the logs alone": {"trend.evidence": "uneven"},
    "a conflict": {"trend.evidence": "conflict"},
    "a step down": STEP_DOWN | NO_SEASON,
    "a step up that may be the season": STEP_UP | NO_SEASON | {"trend.may_be_seasonal": True},
    "too short": {"trend.verdict": "too short", "trend.n": 5, "trend.too_short": SHORT, "forecast": SHORT},
    "too patchy for a trend": {"trend.verdict": "too short"},
    "a forecast behind the naive one": {"forecast.backtest.beats_naive": False},
    "an untried, sure forecast": {"forecast.backtest": SHORT, "forecast.periods.0.lo80": 130.4},
    "next season": NEXT_SEASON,
    "a forecast from a named model": NAMED,
    "a forecast from an explosive model": NAMED | {"models.models.line.dynamics": "explosive"},
    "limits that the record refutes": {"forecast.backtest.coverage80": 0.19},
    "a forecast after ignored periods": {"forecast.after_ignored": True},
    "a forecast after the winter": {"forecast.periods": AHEAD[1:]},
    "a sure forecast after the winter": {"forecast.periods": AHEAD[1:], "forecast.periods.0.lo80": 130.4},
    **{f"no forecast: {reason}": {"forecast": Skipped(reason)} for reason in get_args(Reason)},
    "winters that are now sampled": {
        "series": make_series(
            np.where((np.arange(120) < 90) & (np.arange(120) % 12 < 4), np.nan, 5.0), "month", "2004-01-01"
        )
    },
    "the last period is missing": marked(Status.NOT_SAMPLED, [44]),
    "the last periods are missing": marked(Status.NOT_SAMPLED, [3, 43, 44]),
    "closed on a weekday": cycle("week") | marked(Status.NOT_SAMPLED, range(0, 45, 7)),
    "closed on a weekday, and a gap": cycle("week") | marked(Status.NOT_SAMPLED, [3, *range(0, 45, 7)]),
    **{
        f"{count} {name}": marked(status, [44, 40][:count]) | {"series.about.notices": said}
        for count in (1, 2)
        for name, status, said in (
            ("partial", Status.PARTIAL, ()),
            ("filled", Status.FILLED, ()),
            ("zeroed", Status.FILLED, (Notice("filled_zero", count),)),
        )
    },
    **{f"{lost} lost at each step": {"series.about.ledger": steps(lost)} for lost in (1, 3)},
    **{
        f"each notice, of {count}": {"series.about.notices": notices(count), "series.about.ledger.0.rows_out": 3}
        for count in (1, 2)
    },
    "ignored spans": {
        "ignored": (Stretch("2005-03-01", "2005-06-01", 14, 4), Stretch("2007-09-01", "2007-09-01", 44, 1))
    },
    "one of each change": {"changes": CHANGES},
    "many changes": {"changes": replace(CHANGES, added=2, revised=12, removed=3)},
    "only a revision": {"changes": Changes(True, "2007-09-01", "above usual", "no clear trend", revised=1)},
    "no change": {"changes": Changes(True, "2007-09-01", "above usual", "no clear trend")},
    "other settings": {"changes": replace(CHANGES, comparable=False)},
}
SUMMERS = np.where(abs(np.arange(1300) % 365 - 200) < 60, np.arange(1300) % 365, np.nan)
HISTORY = {
    "levels, in seasons": LEVEL | {"series.season_start": 5},
    "ties": {"description.summary.highest_ties": 3, "description.years.1.mean": 28.1},
    "traps": TRAPS | {"description.years.0.effort": 264},
    "a rate": RATE | {"description.years.0.effort": 2.4e6},
    **{f"{count} filled": marked(Status.FILLED, [3, 4][:count]) for count in (1, 2)},
    "one full year": {"description.years.0.complete": False, "description.years.1.complete": False},
    "many years": {"description.years": tuple(replace(DESCRIPTION.years[0], year=n) for n in range(1978, 2008))},
    "empty winters": marked(Status.NOT_SAMPLED, [at for at in range(45) if at % 12 < 4]),
    "days, with empty winters": {
        "series": make_series(SUMMERS, "day", "2004-01-01"),
        "description.moving_average": Skipped("too_many_gaps"),
    },
}
SEASON = {
    "no pattern": {f"{PROFILE}.evident": False},
    "several peaks, detrended": {f"{PROFILE}.peak_span": None, f"{PROFILE}.detrended": True},
    "rare cases": {f"{PROFILE}.median": 0 * SLOTS, f"{PROFILE}.peak": 0.4, f"{PROFILE}.trough": 0},
    "winters unsampled": marked(Status.NOT_SAMPLED, range(12)) | {"description.decomposition.bridged": 12},
    "one gap, and no alarm": {"description.decomposition.bridged": 1, "latest.usual.fired": 0},
    "a level far below, and a past mean": {"latest.usual.far_low": 4, "latest.past_mean": PastMean(3, 25, 448)},
    "seasons that are not timed": fieldwork_cases.UNTIMED,
    "many seasons": {"timing": SUBJECT.findings.timing * 11},
    "weekly": cycle("week") | {"latest.usual.neighbours": 0},
    "daily": cycle("day"),
    "days by the year": every("day") | {"description.profiles": cycle("week")["description.profiles"]},
    "sites and species": drivers(0.71, 4) | {"latest.drivers.species": (Driver("Culex", 112, None, 1),)},
    "stale": {"stale": Stale("2007-09-01", "6 weeks")},
}
TREND = {
    "a rise": RISE | {"trend.percent": True, "trend.residual_lag1": 0.1},
    "a fall that OLS misses": FALL | {"trend.ols_p_value": 0.2, "trend.effective_n": 0.7},
    "a rise within one year": RISE | {"trend.per": "month", "trend.may_be_seasonal": True},
    "disputed": {"trend.ols_change.estimate": -1, "trend.ols_p_value": 0.5},
    "a step": STEP_DOWN,
    "a recent step": STEP_UP | {"trend.step.recent": True},
    "vague limits": {"trend.vague": True},
    "events": {"events": EVENTS},
    "an exact line": RISE | {"trend.evidence": "exact", "trend.p_value": None},
    "without a season": NO_SEASON,
}
MEMORY = {
    **{name: {"description.memory.verdict": name} for name in ("alternating", "not detected", "cannot tell")},
    **{
        name: {"description.stationarity.verdict": name}
        for name in ("trend stationary", "wandering", "conflicting", "undecided")
    },
    "some, from a trend": RISE | NO_SEASON | {"description.memory.verdict": "some"},
    "gaps": marked(Status.NOT_SAMPLED, [3]) | {"description.stationarity.after_season": True},
    "an off-season": marked(Status.NOT_SAMPLED, [3]) | {"description.memory.pacf": (0.5, 0.1, None)},
    "one lag": {"description.memory.ljung_box.lags": 1, "description.stationarity.kpss.p_value": 0.042},
    "untested": {"description.memory.ljung_box": SHORT, "description.stationarity": SHORT},
}
NO_LINK = {"covariates.Rain.effects.0.verdict": "no clear link", "covariates.Rain.untested_lags": (30,)}
WINDOW, LATER = replace(EFFECT, lag=1, last_lag=3, p_value=0.001), replace(EFFECT, lag=5, last_lag=7)
LOWER = replace(EFFECT, lag=8, last_lag=8, change=Interval(-8, -14, -2), verdict="lower")
UNLINKED = replace(EFFECT, verdict="no clear link")
COVARIATES = {
    "at once, in units": {"covariates.Rain.effects": (replace(EFFECT, lag=0, last_lag=0, percent=False),)},
    "without a season": {"covariates.Rain.after_season": False, "covariates.Rain.untested_lags": (30, 40)},
    "several lags": {"covariates.Rain.effects": (WINDOW, replace(LATER, lag=4, last_lag=4), LATER, LOWER)},
    "only all lags as one": NO_LINK | {"covariates.Rain.sustained": replace(WINDOW, lag=0)},
    "no link in the span": NO_LINK | {"covariates.Rain.sustained": replace(WINDOW, verdict="no clear link")},
    "only alone": NO_LINK | {"covariates.Rain.effects.0.p_value": 0.4},
    "vague": NO_LINK | {"covariates.Rain.effects.0.change.high": 5966},
    "a U": {"covariates.Rain.effects.0.verdict": "U-shaped", "covariates.Rain.arms": Arms(20, LOWER, EFFECT)},
    "a hump": {
        "covariates.Rain.effects.0.verdict": "hump-shaped",
        "covariates.Rain.arms": Arms(20, EFFECT, LOWER),
    },
    "no link": NO_LINK,
    "no link at once": {"covariates.Rain.effects": (replace(UNLINKED, lag=0, last_lag=0),)},
    "no link at two lags": {"covariates.Rain.effects": (UNLINKED, replace(UNLINKED, lag=8, last_lag=8))},
    "no link, without a season": NO_LINK | {"covariates.Rain.after_season": False},
    "untested": {"covariates.Rain": SHORT},
}
OUTLOOK = {
    "a peak": {"forecast.periods.1.forecast": 125, "forecast.never_sampled": 4},
    "one period of a level": LEVEL | {"forecast.periods": AHEAD[:1], "forecast.backtest.origins": 1},
    "behind the season before": {"forecast.backtest.beats_seasonal_naive": False},
    "without a season": {"forecast.backtest.overall.seasonal_naive": None},
    "untried": {"forecast.backtest": Skipped("not_requested")},
    "next season": NEXT_SEASON,
    "a named model": NAMED | {"forecast.cut_short": Skipped("future_covariates"), "forecast.counts": True},
    "after ignored periods": {"forecast.after_ignored": True},
    "wild limits": {"forecast.too_vague_beyond": True, "forecast.periods.2.hi95": 1e6},
    "a named count model": NAMED | {"models.models.line.spec": ModelConfig(family="poisson")},
    "far ahead": {"forecast.periods": AHEAD * 5},
}
LAGGED = {f"{FIT}.spec.lags": (1,)}
MODELS = {
    "beside a named forecast": NAMED,
    "a close second": {"models.comparison.bic.mean": 212, "scale.name": "sqrt"},
    "alone": {"models.comparison.bic": {}, "models.comparison.left_out": ("mean",), f"{FIT}.r2": None},
    "a lag after a gap": LAGGED | {f"{FIT}.dynamics": "stationary", f"{FIT}.n": 43, "scale.name": "none"},
    "a walk after gaps": LAGGED | {f"{FIT}.dynamics": "random walk", f"{FIT}.n": 40},
    "explosive": {f"{FIT}.dynamics": "explosive"},
    "poisson": {f"{FIT}.spec.family": "poisson", f"{FIT}.dispersion": 3.14, f"{FIT}.empty_levels": ("month1",)},
    "negbin": {f"{FIT}.spec.family": "negbin", f"{FIT}.dispersion": 0.123},
    "levels": {f"{FIT}.levels": {"month": {"1": Interval(10, 8, 12), "2": Interval(13, 11, 15)}}},
    "too large": {"models.comparison.named": True, "models.models.huge": Skipped("too_large", 200, 900)},
}
CHECKED = {
    **{
        f"all: {verdict}": {f"{CHECKS}.{one}": verdict for one in ASSUMPTIONS} for verdict in ("fails", "doubtful")
    },
    "one fails, one untested": {
        f"{CHECKS}.normality": "fails",
        f"{CHECKS}.linearity": "not tested",
        f"{CHECKS}.reset": SHORT,
    },
    "two untested": {f"{CHECKS}.{one}": "not tested" for one in ASSUMPTIONS[:2]},
    "other tests": {f"{CHECKS}.curve_in_time": Result(1, 0.3), f"{CHECKS}.overdispersion": Result(1, 0.2)}
    | LAGGED,
    **{f"{n} outlying": {f"{CHECKS}.outlier_count": n, f"{CHECKS}.outliers": (OUTLIER,)} for n in (1, 2)},
    "unchecked": {CHECKS: Skipped("exact_fit")},
}
MANY_ROWS = {"series.about.ledger": (LedgerStep("read", 900, 900), LedgerStep("where", 900, 450, "sex = female"))}
DATA = {
    **{f"each notice, of {count}": {"series.about.notices": notices(count)} for count in (1, 2)},
    "each step": {"series.about.ledger": steps(3)},
    "one row": {"series.about.ledger": (LedgerStep("read", 1, 1),)},
    "a line list": {"series.measure.aggregate": "count", "series.value": np.r_[0, 0, VALUES[2:]]},
    **{
        f"levels: {how}": MANY_ROWS | {"series.measure": Measure(aggregate=how)}
        for how in ("mean", "median", "min", "max")
    },
    "levels for want of evidence": MANY_ROWS | {"series.measure": Measure(assumed=True)},
    "a running total": MANY_ROWS | {"series.measure.kind": "running_total"},
    "traps": TRAPS,
    "a rate": RATE,
    "a share": SHARE,
    "shares as given": {"series.measure": Measure("share", whole=1)},
    "a gap": marked(Status.NOT_SAMPLED, [3, 4]),
    "many gaps": marked(Status.NOT_SAMPLED, range(1, 21, 2)),
    "a revision": {"changes": CHANGES},
    "many revisions": {"changes": replace(CHANGES, revised=12)},
    "guesses": {"series.about.choices": (Choice("series.every", "month"), Choice("series.decimal", ","))},
}
CREDITS = (
    Credit(
        "Marsh, 2021.",
        3,
        0,
        "Marsh Board (2022).",
        "10.0000/made-up",
        "CC BY",
        "Marsh Board",
        "A. Keeper",
        "2024-03-01",
    ),
    Credit("Fen"),
)
COUNTS = {f"{FIT}.spec.family": "poisson", "models.models.mean.spec.family": "negbin"}
UNFITTED = {"models.selected": None, "trend.p_value": None, "forecast": SHORT}
METHODS = {
    "ISO weeks with gaps": every("week") | marked(Status.NOT_SAMPLED, [3]),
    "fortnights with a part": every("fortnight", anchor=6) | marked(Status.PARTIAL, [44]),
    "interpolated": marked(Status.FILLED, [3]),
    "zeroed": marked(Status.FILLED, [3]) | {"series.about.notices": (Notice("filled_zero", 1),)},
    "counts": COUNTS | {f"{CHECKS}.breusch_godfrey": Skipped("not_applicable")},
    "a rate": COUNTS | RATE,
    "ARIMA": {"models.comparison.named": True, f"{FIT}.spec.arima": (1, 0, 0), "scale.automatic": False},
    "a long record": STEP_DOWN | {"trend.harmonics": 1, "trend.block": 6, "forecast.members": ("theta", "direct")},
    "a forecast from a named model": NAMED,
    "events at changing sites": {"events": EVENTS, "trend.like_with_like": True},
    "too short": UNFITTED,
    "constant": UNFITTED | FLAT,
    "VecDyn": {"series.about.origin": Origin("vecdyn", credits=CREDITS)},
    "a search": {"series.about.origin": Origin("vecdyn", search="Marsh")},
    "many downloads": {"series.about.origin": Origin("url", tuple("abcdefg"), retrieved="2024-03-01")},
}
SUMMARY |= {
    "a catch with its interval": MEAN | TRAPS | INTERVALS | {"latest.threshold": Threshold(100, True, 1)},
    "pools": pooled(18, 5, unused=2),
    "one positive pool of few": pooled(2, 1, unused=1, imprecise=[44]) | {"latest.status": "cannot tell"},
    "no positive pool": pooled(18, 0),
    "one negative pool": pooled(1, 0),
    "one pool, and positive": pooled(1, 1),
    "every pool positive": pooled(4, 4),
    "an index with nothing caught": index(0, 0),
}
SUMMARY["no infection ever"] = pooled(18, 0) | FLAT | {"latest.value": 0}
HISTORY |= {"pools": pooled(18, 5, imprecise=[44]), "pools, twice of few": pooled(18, 5, imprecise=[3, 4])}
DATA |= {name: pooled(18, 5, name, imprecise=[3]) for name in ("firth", "mle", "mir")}
DATA |= {"an index": index(18, 5, imprecise=[3, 4]), "a catch with its interval": TRAPS | INTERVALS}
METHODS |= {name: pooled(18, 5, name) for name in ("mle", "mir")} | {"an index": index(18, 5)}
SECTION_CASES = {
    **{"summary": SUMMARY, "history": HISTORY, "season": SEASON, "trend": TREND, "memory": MEMORY},
    **{"covariates": COVARIATES, "outlook": OUTLOOK, "models": MODELS, "checks": CHECKED, "data": DATA},
    **{"species": fieldwork_cases.SPECIES, "sites": fieldwork_cases.SITES},
    "methods": METHODS | fieldwork_cases.SAMPLED,
}

FAR, USUAL = {"latest.status": "far above usual"}, {"latest.status": "usual"}
OVER, UNDER = ({"latest.threshold": Threshold(100, reached, reached)} for reached in (True, False))
LATE = {"latest.date": "2007-08-01"}
STOPPED = {"latest.date": "2007-01-01", "stale": Stale("2007-01-01", None, "2007-09-01")}
WEAK = RISE | {"trend.p_value": 0.04}
