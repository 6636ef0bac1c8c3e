"""Rows are combined only on evidence. Where a period has several and the evidence is lacking, this asks."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.arrays import Floats, Ints, Times
from reportgen.calendars import DAY, Calendar
from reportgen.config.series import PerColumn, SeriesConfig
from reportgen.questions import Answer, Question
from reportgen.table.cells import is_figure, is_missing
from reportgen.table.columns import combine, count_distinct
from reportgen.table.guess.collections import catch_answers
from reportgen.table.guess.date_choice import sounder_weeks
from reportgen.table.guess.kind import ANSWERS
from reportgen.table.guess.parts import are_parts
from reportgen.table.guess.shape import depends, is_numeric, sample_moments, spread_texts
from reportgen.table.guess.totals import WHOLE
from reportgen.table.guess.value_column import COUNT_ROWS
from reportgen.table.guess.vocabulary import (
    EFFORT,
    FALLEN,
    INDICATOR,
    PARTITION,
    PLACE,
    POPULATION,
    lists_sales,
    mentions,
    says,
)
from reportgen.table.readings import Readings
from reportgen.table.running import find_steps
from reportgen.table.spacing import distinct, evenness, own_calendar

MOST_CHOICES, MOST_KINDS, MOST_REPORTS, FEWEST_AGAIN = 6, 3, 200, 6
PLAIN_MEAN = Answer("their plain mean", {"series.aggregate": "mean"})
MOVES = 0.05
"""The share of its periods in which a log that moves from place to place may have two."""
FAR = 3
"""How many usual steps apart a date's readings may lie, and still be of one thing."""
STRAY = 0.02
"""The share of a logger's periods that may hold a second reading, from drift or a change of the clocks."""


@dataclass(frozen=True)
class Crowding:
    """What the rows of one period and group differ in."""

    readings: Readings
    calendar: Calendar
    times: Times

    @cached_property
    def rows(self) -> Ints:
        return np.flatnonzero(self.readings.ledger.kept)

    @cached_property
    def _cells(self) -> tuple[Ints, int]:
        period = self.calendar.number(self.times[self.rows])
        keys = [period - period.min(initial=2**62), *self._of(self.readings.keys.groups)]
        cells, examples = combine(keys, len(self.rows)) if len(self.rows) else (self.rows, self.rows)
        return cells, len(examples)

    def _of(self, keys: list[np.ndarray]) -> list[np.ndarray]:
        return [codes[self.rows] for codes in keys]

    def _count(self, *keys: np.ndarray) -> int:
        return count_distinct([self._cells[0], *self._of(list(keys))], len(self.rows))

    @property
    def crowded(self) -> bool:
        return len(self.rows) > self._cells[1] * (1 + STRAY * self.calendar.subdaily)

    @cached_property
    def pooled(self) -> tuple[str, ...]:
        """The columns whose labels meet in a period."""
        keys = self.readings.keys
        names = keys.shape.dimensions or keys.roles.site[:1] if self.crowded else ()
        most = self._cells[1] * (1 if keys.shape.dimensions else 1 + MOVES)
        return tuple(name for name in names if self._count(*keys.of(name)) > most)

    @cached_property
    def over_time(self) -> bool:
        """Whether a period has rows of several dates."""
        return self.crowded and self._count(self.readings.keys.moment) > self._cells[1] * (
            1 + STRAY * self.calendar.subdaily
        )

    @property
    def surplus(self) -> bool:
        keys = self.readings.keys
        return count_distinct(self._of([keys.moment, keys.unit]), len(self.rows)) < len(self.rows)

    @cached_property
    def regular(self) -> bool:
        """Whether the rows are days or longer periods, one after another."""
        times = self.readings.times[self.rows]
        if (times.view(np.int64) % DAY).any():
            return False
        # One long pause does not make the rest irregular.
        moments = distinct(times)
        own = own_calendar(moments) if len(moments) > 40 else None
        return evenness(moments) >= 0.9 or bool(own and np.mean(np.diff(own.number(moments)) == 1) >= 0.98)

    @cached_property
    def repeats(self) -> Ints:
        """The rows whose date and unit an earlier row has too."""
        keys = self.readings.keys
        alike = combine(self._of([keys.moment, keys.unit, keys.dataset]), len(self.rows))[0]
        return np.delete(self.rows, np.unique(alike, return_index=True)[1])

    @property
    def repeats_in_regular_rows(self) -> bool:
        return bool(self.surplus and len(self.repeats) and self.regular)


def refuse_without_evidence(crowding: Crowding, settings: SeriesConfig) -> None:
    readings, kind = crowding.readings, crowding.readings.nature.kind
    if settings.aggregate or readings.trap or not (readings.roles.value and crowding.crowded):
        return
    stated = bool(settings.kind or readings.roles.effort)
    # A cumulative rate and a depth of rain add over time, but not over places.
    divided = kind == "running_total" and readings.naming.says in ("level", "share")
    divided = divided or (not stated and mentions(readings.naming.text, FALLEN))
    adds = (kind in ("amount", "running_total") and not divided) or bool(readings.roles.effort)
    if kind is None and (catches := catch_answers(readings.source, readings.roles, settings)):
        raise Question(
            f"A period has {readings.roles.value!r} from several traps or visits.", [*catches, PLAIN_MEAN]
        )
    # Each row of a wide table follows one thing, even where its labels do not tell it from all others.
    if kind is None and not (readings.keys.shape.keyed or (readings.source.reshaped and crowding.pooled)):
        raise _which_kind(crowding)
    for name in sorted(crowding.pooled, key=lambda name: not holds_quantities(readings, name)):
        alike = adds and not holds_quantities(readings, name)
        if not (alike and (stated or are_parts(readings, name, crowding.rows))):
            raise _which_rows(crowding, name, adds)
    if kind is None and crowding.over_time:
        raise _which_kind(crowding)
    if settings.duplicates != "once" or readings.roles.effort:
        return
    if kind in ("level", "share"):
        _refuse_unlike_levels(crowding)
    elif readings.keys.shape.keyed and kind != "running_total":
        _refuse_repeats(crowding, kind)
    elif not readings.keys.shape.keyed:
        _refuse_second_run(crowding)


def holds_quantities(readings: Readings, name: str) -> bool:
    """Whether a column's labels are different things measured, or the days on which figures were issued."""
    column = readings.rows[name]
    texts = spread_texts(column, 20)
    if name in readings.totals.found or name in readings.roles.where or mentions(name, PARTITION):
        return False
    issues = (
        readings.keys.shape.keyed and not is_numeric(column) and all(len(t) > 7 and is_figure(t) for t in texts)
    )
    named = sum(says(text) in ("amount", "level", "share") for text in texts)
    worded = len(texts) <= 12 and named >= max(len(texts) / 2, 2)
    return mentions(name, INDICATOR) or issues or (worded and not _is_remark(readings, name))


def _is_remark(readings: Readings, name: str) -> bool:
    """In a list, `10% off` is a detail of an order, and a column that most rows leave empty names no quantity."""
    if readings.keys.shape.keyed:
        return False
    return lists_sales(readings.source.names) or bool(readings.rows[name].test(is_missing).mean() > 0.5)


def _which_rows(crowding: Crowding, name: str, adds: bool) -> Question:
    readings, pooled = crowding.readings, crowding.pooled
    labels, different = _labels(crowding, name), holds_quantities(readings, name)
    # Nobody would guess that a blank can be chosen, and it often stands for all the rest.
    answers = [_only(name, text) for at, text in enumerate(labels) if at < MOST_CHOICES or not text]
    answers += _reports_for_each(crowding, name, apart=not (different or adds))
    combined = _ways_to_combine(readings, adds, different)
    # Of a table that is divided in many ways, few want just one cell.
    counts = readings.nature.kind is None and not (readings.values[crowding.rows] % 1).any()
    whole = (adds or counts) and not different
    combined[:1] = [replace(answer, whole=whole) for answer in combined[:1]]
    whole_first = whole and len(pooled) > 2
    answers = combined[:1] + answers + combined[1:] if whole_first else answers + combined
    if readings.dates.grain == "year" and set(map(str, range(1, 13))) == {text.lstrip("0") for text in labels}:
        answers.insert(0, Answer("they are the months", {"series.date": [*readings.roles.date, name]}))
    if len(labels) > MOST_CHOICES and not different and (coarser := _coarser(crowding, name)):
        answers += [_only(coarser, text) for text in _labels(crowding, coarser)]
    more = f" Any of its {len(labels):,} labels can be chosen." if len(labels) > MOST_CHOICES else ""
    return Question(f"A period has a row of {readings.roles.value!r} for each of several {name!r}.{more}", answers)


def _reports_for_each(crowding: Crowding, name: str, apart: bool) -> list[Answer]:
    """`apart` says that the labels have one quantity, which does not add over them."""
    readings, pooled, roles = crowding.readings, crowding.pooled, crowding.readings.roles
    places = apart and not roles.by and (name in roles.site or mentions(name, PLACE))
    known = readings.nature.kind in ("level", "share", "amount")
    answers = [Answer("a report for each", {"series.by": [*roles.by, name]}, harmless=places and known)]
    if len(pooled) > 1 and len(np.unique(readings.keys.unit[crowding.rows])) <= MOST_REPORTS:
        answers.append(
            Answer(f"a report for each {' and '.join(map(repr, pooled))}", {"series.by": [*roles.by, *pooled]})
        )
    return answers


def _labels(crowding: Crowding, name: str) -> list[str]:
    """Of amounts the largest matter most, and levels stay in the publisher's order."""
    readings, column = crowding.readings, crowding.readings.rows[name].folded
    sizes = np.bincount(column.codes[crowding.rows], abs(readings.values[crowding.rows]), len(column.texts))
    level = readings.nature.kind in ("level", "share")
    order = {text: at if level else -sizes[at] for at, text in enumerate(column.texts)}
    return sorted(
        column.counts(crowding.rows), key=lambda text: (not WHOLE.fullmatch(text), is_missing(text), order[text])
    )


def _only(name: str, text: str) -> Answer:
    return Answer(f"only {text or 'the unlabelled rows'}", {f"series.where.{name}": text})


def _coarser(crowding: Crowding, name: str) -> str | None:
    """A column that sorts this one's labels into a few kinds, as gas and electricity sort tariffs."""
    keys, rows = crowding.readings.keys, sample_moments(crowding.readings.keys.moment, crowding.rows)
    for other in keys.roles.labels:
        kinds, labels = (codes[rows] for codes in keys.of(other, name))
        if 1 < count_distinct([kinds], len(rows)) <= MOST_KINDS and depends(kinds, [labels]):
            return other
    return None


def _ways_to_combine(readings: Readings, adds: bool, different: bool) -> list[Answer]:
    kind = readings.nature.kind
    if adds:
        settings = (
            {"series.aggregate": "sum"}
            if different
            else ANSWERS["running_total" if kind == "running_total" else "amount"].settings
        )
        averaged = not different and kind == "amount" and not readings.roles.effort
        return [Answer("they are parts of one amount, to be added", settings), *[PLAIN_MEAN] * averaged]
    if different or kind in ("running_total", "share"):
        return []
    stock = Answer("levels that add over them, as beds do", {"series.kind": "level", "series.aggregate": "sum"})
    answers = [ANSWERS["amount"]] * (kind is None) + [ANSWERS["running_total"]] * readings.nature.mostly_rises
    return [*answers, *[stock] * (kind is None or mentions(str(readings.roles.value), POPULATION)), PLAIN_MEAN]


def _which_kind(crowding: Crowding) -> Question:
    readings = crowding.readings
    values = readings.values[crowding.rows]
    counts = bool(((values >= 0) & (values % 1 == 0)).all())
    counts = counts and (readings.keys.shape.keyed or values.std() > 0.5 * values.mean())
    answers = [ANSWERS["amount"], ANSWERS["level"]][:: 1 if counts else -1]
    if not readings.keys.shape.keyed:
        mean = Answer("measurements, to be averaged", {"series.kind": "level", "series.aggregate": "mean"})
        answers = [*(mean if answer is ANSWERS["level"] else answer for answer in answers), COUNT_ROWS]
        for site in set(crowding.pooled) & set(readings.roles.site[:1]):
            each = mean.settings | {"series.by": [*readings.roles.by, site]}
            answers.insert(-1, Answer(f"measurements, to be averaged for each {site!r}", each))
    answers += [ANSWERS["running_total"]] * readings.nature.mostly_rises
    return Question(f"A period has several values of {readings.roles.value!r}. What are they?", answers)


def _refuse_repeats(crowding: Crowding, kind: str | None) -> None:
    """In a table of one row for each period, a second is more often a correction or a slip than an amount."""
    readings = crowding.readings
    if (
        crowding.over_time
        and crowding.calendar.every != "week52"
        and readings.date.name in readings.rows.columns
        and not readings.spans
    ):
        _refuse_doubled_period(crowding)
    if crowding.repeats_in_regular_rows:
        repeats = crowding.repeats
        added = {"series.duplicates": "keep"} | ({} if kind else ANSWERS["amount"].settings)
        labels = " and ".join(map(repr, readings.keys.shape.dimensions))
        raise Question(
            f"Nearly every date has one row{f' for each {labels}' * bool(labels)}, but {len(repeats):,} rows "
            f"repeat the date{' and labels' * bool(labels)} of another. "
            f"The first is {readings.rows.place(repeats[0])}.",
            [
                Answer("the last row counts", {"series.duplicates": "latest"}),
                Answer("they are to be added", added),
            ],
        )


def _refuse_second_run(crowding: Crowding) -> None:
    """A table that runs through its dates and labels, and then through them again, is no list of events."""
    readings, keys, rows = crowding.readings, crowding.readings.keys, crowding.rows
    if keys.roles.one_row_a_case or lists_sales(readings.source.names) or not crowding.repeats_in_regular_rows:
        return
    repeats = crowding.repeats
    firsts = np.setdiff1d(rows, repeats)
    again = firsts[np.isin(keys.unit[firsts], keys.unit[repeats])]
    below = (
        len(repeats) >= FEWEST_AGAIN and readings.rows.number[repeats].min() > readings.rows.number[again].max()
    )
    if below or readings.source.reshaped:
        raise Question(
            f"{len(repeats):,} values have the date and labels of one above them. The first is "
            f"{readings.rows.place(repeats[0])}. If they measure something else, give them a label of their own.",
            [Answer("they are to be added", {"series.duplicates": "keep"})],
        )


def _refuse_unlike_levels(crowding: Crowding) -> None:
    """A second reading of one thing is about as near to the first as the next date's is."""
    if not crowding.repeats_in_regular_rows:
        return
    readings, repeats = crowding.readings, crowding.repeats
    gaps, steps = _gaps_and_steps(crowding)
    # A few repeats may lie far apart by chance.
    if np.median(gaps) > FAR * (1 + FAR / len(gaps)) * (np.median(steps) or steps.mean()):
        last = Answer("the last row counts", {"series.duplicates": "latest"})
        raise Question(
            f"{len(repeats):,} rows repeat the date of another, and differ from it far more than one date does "
            f"from the next. The first is {readings.rows.place(repeats[0])}. If they measure something else, "
            "choose the rows with series.where.",
            [*[last] * readings.keys.shape.keyed, PLAIN_MEAN],
        )


def _gaps_and_steps(crowding: Crowding) -> tuple[Floats, Floats]:
    """The widest gap among each repeated date's values, and how far a date's extremes are from the next one's."""
    readings, rows = crowding.readings, crowding.rows
    table = pd.DataFrame(
        {"unit": readings.keys.unit[rows], "time": readings.times[rows], "value": readings.values[rows]}
    ).sort_values("value")
    table["gap"] = table.groupby(["unit", "time"])["value"].diff()
    dates = table.groupby(["unit", "time"]).agg(low=("value", "min"), high=("value", "max"), gap=("gap", "max"))
    steps = dates.groupby("unit")[["low", "high"]].diff().abs().mean(axis=1).dropna()
    return dates["gap"].dropna().to_numpy(), steps.to_numpy() if len(steps) else np.array([np.inf])


def _refuse_doubled_period(crowding: Crowding) -> None:
    """A weekly table may give New Year's week under two dates. Two halves of it would add up to a usual week."""
    readings, rows = crowding.readings, crowding.rows
    dated = pd.DataFrame({"time": crowding.times[rows], "value": readings.values[rows], "row": rows})
    dated = dated.groupby("time").agg(value=("value", "sum"), row=("row", "first"))
    period = crowding.calendar.number(dated.index.to_numpy())
    totals, again = dated["value"].groupby(period).sum(), np.diff(period, prepend=period[0] - 1) == 0
    if crowding.calendar.subdaily or again.mean() > STRAY or again.sum() > MOST_CHOICES:
        return
    neighbours = np.fmax(totals.shift(1), totals.shift(-1))
    high = np.isin(period, totals.index[totals > 1.5 * neighbours])
    if len(doubled := dated["row"][again & high & (dated["value"] > totals[period].to_numpy() / 4)]):
        texts = [readings.date.at(row) for row in doubled]
        weeks = sounder_weeks(readings.source.preview, readings.source.preview[readings.date.name])
        raise Question(
            f"Nearly every period has one date, but {', '.join(texts)} falls in the period of the date before.",
            [
                *[Answer(f"it is misdated, and {weeks!r} is right", {"series.date": weeks})] * bool(weeks),
                Answer("it is given twice", {f"series.exclude.{readings.date.name}": texts}),
                Answer("both are to be added", {"series.duplicates": "keep"}),
            ],
        )


def denominator_kind(crowding: Crowding, per: PerColumn) -> str | None:
    """Whether a denominator adds up over dates or is a level; None if no period has several dates."""
    readings, name = crowding.readings, str(crowding.readings.roles.effort)
    if per.kind or readings.trap:
        return per.kind or "amount"
    if mentions(name, POPULATION) or mentions(name, EFFORT):
        return "level" if mentions(name, POPULATION) else "amount"
    if readings.roles.value and not crowding.over_time:
        return None
    assert readings.effort is not None
    steps = find_steps(readings.keys, readings.effort, crowding.rows)
    changes = abs(steps.change / steps.values)[~steps.first]
    if readings.roles.value and (not readings.keys.shape.keyed or (len(changes) and np.median(changes) > 0.02)):
        return "amount"
    given = per.model_dump(exclude_defaults=True)
    raise Question(
        f"{name!r} is much the same from one date to the next. Does it add up over the dates of a period?",
        [
            Answer("no, it is a level such as a population", {"series.per": given | {"kind": "level"}}),
            Answer("yes, it is an effort such as hours", {"series.per": given | {"kind": "amount"}}),
        ],
    )
