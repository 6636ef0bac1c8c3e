"""The marks, charts and tables that several sections share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen.analysis.findings.forecast import Forecast
from reportgen.arrays import Bools, Floats, Ints, take
from reportgen.report.charts import ACCENT, ACROSS, BAND, CONTRAST, GREY, INK, WIDE_BAND, Axis, Chart, Mark, Panel
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording
from reportgen.series.series import Status

MOST_MARKERS = 60
FAN_ROOM = 1.5
"""Beyond the observations on each side, in multiples of their range."""
SET_ASIDE = "#c9a227"
ZERO = Mark("line", ACROSS, 0, GREY, 1)


def observed(subject: Subject, positions: Ints, colour: str = ACCENT, width: float = 1.5) -> list[Mark]:
    """The series' own values, with those that are partial or were filled in set apart."""
    series, say, few = subject.series, subject.say, len(positions) <= MOST_MARKERS
    values, status = take(series.value, positions), take(series.status, positions)
    real, filled, partial = (status == one for one in (Status.OBSERVED, Status.FILLED, Status.PARTIAL))
    imprecise = take(series.imprecise.astype(int), positions) == 1
    real &= ~imprecise & (few and colour == ACCENT)
    line, ignored = take(series.usable, positions), np.where(is_ignored(subject, positions), values, np.nan)
    own = np.where(filled | np.isfinite(ignored), np.nan, line)
    set_aside = Mark("line", positions, ignored, SET_ASIDE, width + 0.4, say("key.ignored"))
    return [
        Mark("line", positions, line, colour, width, say("key.observed"), told=[own]),
        Mark("dots", positions[real], values[real], colour, 4.5),
        *([set_aside] if np.isfinite(ignored).any() else []),
        Mark("dots", positions[filled], values[filled], CONTRAST, 5.5 if few else 3, say("key.filled")),
        Mark("rings", positions[partial], values[partial], colour, 7.5, say("key.partial")),
        *_from_few(subject, positions[imprecise]),
    ]


def _from_few(subject: Subject, positions: Ints) -> list[Mark]:
    """A rate from a few insects is drawn no higher than just above the others, which it would flatten."""
    if not len(positions):
        return []
    values, top = subject.series.value[positions], 1.1 * np.nanmax(subject.series.usable) or np.inf
    label = subject.say("key.few_beyond" if (values > top).any() else "key.few")
    return [Mark("rings", positions, np.minimum(values, top), CONTRAST, 7.5, label, told=[values])]


def is_ignored(subject: Subject, positions: Ints) -> Bools:
    ignored = np.zeros(len(positions), bool)
    for span in subject.findings.ignored:
        ignored |= (positions >= span.position) & (positions < span.position + span.periods)
    return ignored


def over_record(subject: Subject, title: str, alt: str, marks: Sequence[Mark]) -> Chart:
    """These marks over the whole record in grey."""
    record = observed(subject, subject.series.positions, GREY, 1)
    panel = Panel(subject.units.axis, [*record, *marks], units=subject.units)
    return Chart(title, alt, subject.time_axis(), [panel])


def cycle_axis(subject: Subject, cycle: str, slots: int) -> Axis:
    parts = min(slots, {"year": 12, "week": 7, "day": 8}[cycle])
    width = slots / parts
    # As on a timeline, a label stands where its month or day begins.
    named = [round(width * part + (0 if cycle == "day" else (width - 1) / 2)) for part in range(parts)]
    ticks = [(width * part, subject.periods.slot(slot, cycle, short=True)) for part, slot in enumerate(named)]
    return Axis(-0.5, slots - 0.5, ticks)


def fan(subject: Subject, forecast: Forecast, say: Wording) -> list[Mark]:
    """It is cut off where it would flatten the observations, and its key then says so."""
    positions = np.arange(forecast.periods[0].position, forecast.periods[-1].position + 1)
    whole = np.full((5, len(positions)), np.nan)
    for one in forecast.periods:
        whole[:, one.position - positions[0]] = one.lo95, one.hi95, one.lo80, one.hi80, one.forecast
    values = subject.series.value[~subject.series.imprecise]
    low, high = np.nanmin(values), np.nanmax(values)
    table = np.clip(whole, low - FAN_ROOM * (high - low), high + FAN_ROOM * (high - low))
    cut = np.abs(table - whole) > 0
    keys = {say("key.ahead", percent=95): cut[:2], say("key.ahead", percent=80): cut[2:4]}
    wide, narrow = (say("key.cut", key=key) if ends.any() else key for key, ends in keys.items())
    told = whole.round() if forecast.counts else whole
    return [
        Mark("band", positions, table[1], WIDE_BAND, label=wide, base=table[0], told=[*told[:2]]),
        Mark("band", positions, table[3], BAND, label=narrow, base=table[2], told=[*told[2:4]]),
        Mark(
            "dashed", positions, np.where(cut[4], np.nan, table[4]), INK, 1.4, say("key.forecast"), told=[told[4]]
        ),
    ]


def scatter(x: Floats, y: Floats) -> Mark:
    return Mark("dots", x, y, size=3.5 if len(x) < 300 else 2.6)


def small_chart(say: Wording, name: str, title: str, *marks: Mark) -> Chart:
    """A third of the page wide, with the sentences `NAME.alt`, `NAME.x` and `NAME.y`."""
    panel = Panel(say(f"{name}.y"), marks, 104)
    return Chart(title, say(f"{name}.alt"), "values", [panel], say(f"{name}.x"), "third")


def correlogram(say: Wording, name: str, title: str, values: Sequence[Any], band: float, first: int = 1) -> Chart:
    """The sentence `title` may give the `strongest` lag."""
    heights, width = np.array(values, dtype=float), min(max(130 / len(values), 1), 5)
    say = say.about(strongest=first + int(np.nan_to_num(abs(heights)).argmax()))
    sticks = Mark("sticks", first + np.arange(len(values)), heights, size=width, base=0)
    panel = Panel(say(f"{name}.y"), [Mark("band", ACROSS, band, WIDE_BAND, base=-band), ZERO, sticks], 104)
    return Chart(say(title), say(f"{name}.alt"), "lags", [panel], say("lag_axis"), "third")
