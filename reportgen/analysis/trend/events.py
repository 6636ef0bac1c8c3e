"""Did the level change from a named day on? With the date given, the only search is over how fast."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from reportgen.analysis.coefficient import Coefficient
from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.trend import Event
from reportgen.analysis.nan_statistics import rounding_error, varies
from reportgen.analysis.regression import side_by_side
from reportgen.analysis.study import Study
from reportgen.analysis.terms import line_through
from reportgen.analysis.thresholds import FEWEST_FOR_TREND
from reportgen.analysis.trend.level import Level, level_of
from reportgen.analysis.trend.limits import vague
from reportgen.analysis.trend.pooled import pooled_gls
from reportgen.analysis.trend.sample import MOST_POINTS, Sample
from reportgen.analysis.trend.step import FEWEST_ON_A_SIDE
from reportgen.analysis.trend.verdict import at_recent_sites, seasonal_sample
from reportgen.analysis.trend.without_event import drawn_path, has_faded, later_level, without_event
from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.series.series import Series

DEGREES_KEPT, CAUTION = 1 / 3, 1.1
"""The second is a factor on the error. Set by simulation: fitting the change makes errors look less persistent."""
WIDEST_RATIO = 10
"""Wider than for a rate, which compounds."""
ONSETS = (3, 7, 18, 45, 110, 280, 700)
"""The periods over which a change may set in, if not at once."""
SLOWER, LATER = 0.06, 0.005
"""Shares of alpha: for those onsets together, and for the later level against the earlier periods' forecast."""


def assess_events(study: Study) -> dict[str, Event | Skipped]:
    """Each is tested beside the season, a line and the others."""
    if not study.settings.events:
        return {}
    study = at_recent_sites(study)
    starts = {name: _first_period(study.series, day) for name, day in study.settings.events.items()}
    found: dict[str, Event | Skipped] = {}
    for name, start in starts.items():
        if skipped := _untestable(study, name, start):
            found[name] = skipped
    steps = {name: (study.at >= start).astype(float) for name, start in starts.items() if name not in found}
    _check_apart(steps)
    if steps:
        sample = seasonal_sample(study)
        level = level_of(study, sample, *steps.values())
        for name, after in steps.items():
            others = [step for other, step in steps.items() if other != name]
            found[name] = _event(
                level, study.settings.events[name], after, _clearest(sample, level, after, others)
            )
    return {name: found[name] for name in starts}


def _first_period(series: Series, day: date) -> int:
    """The first of which at least half comes after the start of that day."""
    moment = np.array([day], "datetime64[s]")
    number = series.calendar.number(moment)
    start, stop = series.calendar.start(number[0] + np.arange(2))
    return int(number[0]) - series.first + int(moment[0] - start > stop - moment[0])


def _untestable(study: Study, name: str, start: int) -> Skipped | None:
    """One group's short record must not stop the others' reports, but for a lone series it is a mistake."""
    series, n, before = study.series, len(study.at), int(np.sum(study.at < start))
    fewer, side = min((before, "before"), (n - before, "after"))
    if fewer >= FEWEST_ON_A_SIDE and n >= FEWEST_FOR_TREND:
        return None if varies(study.on_scale) else Skipped("constant")
    if series.about.group:
        return Skipped("too_short")
    event = f"`analysis.events`: {name} ({study.settings.events[name]})"
    record = f"{series.date(0)} to {series.date(len(series) - 1)}"
    if not 0 <= start <= len(series):
        raise InputError(
            f"{event} is outside the record, which runs from {record}. Mend the date, or leave it out."
        )
    raise InputError(
        f"{event} has {fewer} of the {n:,} usable periods {side} it, in a record from {record}. The test needs "
        f"{FEWEST_ON_A_SIDE} on each side and {FEWEST_FOR_TREND} in all. Leave it out until there are enough."
    )


def _check_apart(steps: dict[str, Floats]) -> None:
    names: dict[float, str] = {}
    for name, after in steps.items():
        if (other := names.setdefault(after.sum(), name)) != name:
            raise InputError(
                f"`analysis.events`: no usable period lies between {other} and {name}, so their effects cannot "
                "be told apart. Give them as one event."
            )


@dataclass(frozen=True)
class _Look:
    fit: Coefficient
    share: float
    """Of alpha (Bonferroni's rule)."""
    onset: int

    @property
    def p_value(self) -> float:
        return min(self.fit.p_value / self.share, 1.0)


def _clearest(sample: Sample, level: Level, after: Floats, others: list[Floats]) -> _Look:
    """Of a change at once and the slower ones. Failing those, the later level may still be plainly another."""
    since, alpha = level.positions - level.positions[int(after.argmax())] + 1, level.study.settings.alpha
    slower = [onset for onset in ONSETS if onset <= min(since[-1] / 2, 1 - since[0])]
    shares = {1: 1 - SLOWER - LATER} | {onset: SLOWER / len(slower) for onset in slower}
    looks = (
        _Look(_jump(sample, level, np.clip(since / n, 0, 1), others), share, n) for n, share in shares.items()
    )
    best = min(looks, key=lambda look: look.p_value)
    if best.p_value < alpha or others or not (found := later_level(level, after > 0)):
        return best
    later = _Look(found[0], LATER, found[1])
    return later if later.p_value < alpha else best


def _jump(sample: Sample, level: Level, after: Floats, others: list[Floats]) -> Coefficient:
    fit = _fitted(sample, level, after, others)
    if abs(fit.value) <= 100 * rounding_error(level.adjusted + level.season):
        fit = replace(fit, value=0.0)
    return replace(fit, se=fit.se * CAUTION, df=max(fit.df * DEGREES_KEPT, 1))


def _fitted(sample: Sample, level: Level, after: Floats, others: list[Floats]) -> Coefficient:
    """Near an end of a record that is tested in blocks, from the nearest observations instead."""
    blocks_after, split = sample.blocks.average(after).sum(), int(np.argmax(after > 0))
    if min(blocks_after, len(sample.points) - blocks_after) >= FEWEST_ON_A_SIDE:
        return sample.pooled(after, sample.line, *others)[0]
    rows = slice(max(split - MOST_POINTS // 2, 0), split + MOST_POINTS // 2)
    at = level.positions[rows]
    beside = side_by_side(np.ones(len(at)), line_through(at), *(step[rows] for step in others))
    return pooled_gls(level.adjusted[rows], after[rows], beside, at, None)[0]


def _event(level: Level, day: date, after: Floats, look: _Look) -> Event:
    jump, p_value = look.fit, look.p_value
    study, since, alpha = level.study, after > 0, level.study.settings.alpha
    seen, values = study.series.usable[level.positions][since], level.adjusted + level.season
    without = without_event(level, since)
    gaps = study.restore(level.adjusted[since]) - study.restore(without)
    change = jump.change(1, values, study.scale, alpha * look.share)
    room = float(study.restore(values[since] - jump.value).mean())
    return Event(
        date=day.isoformat(),
        verdict="no clear change" if p_value >= alpha else "higher" if jump.value > 0 else "lower",
        p_value=p_value,
        percent=study.scale.name == "log",
        change=change,
        vague=vague(study, change, room, widest=WIDEST_RATIO),
        position=int(level.positions[since][0]),
        periods=len(seen),
        mean_before=float(study.series.usable[level.positions][~since].mean()),
        mean=float(seen.mean()),
        expected=drawn_path(level, since, without),
        onset=look.onset,
        faded=p_value < alpha and has_faded(np.sign(jump.value) * gaps, look.onset),
    )
