"""Rows are combined only on evidence. Where a period has several and the evidence is lacking, this asks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Ints, Times
from reportgen.calendars import DAY, Calendar
from reportgen.config.series import PerColumn, SeriesConfig
from reportgen.questions import Answer, Question
from reportgen.table.cells import is_figure, is_missing
from reportgen.table.columns import combine, count_distinct
from reportgen.table.guess.kind import ANSWERS
from reportgen.table.guess.shape import is_numeric, spread_texts
from reportgen.table.guess.totals import WHOLE
from reportgen.table.guess.value_column import COUNT_ROWS
from reportgen.table.guess.vocabulary import (
    EFFORT,
    INDICATOR,
    PARTITION,
    PLACE,
    POPULATION,
    is_bare,
    mentions,
    says,
)
from reportgen.table.readings import Readings
from reportgen.table.running import find_steps
from reportgen.table.spacing import evenness

MOST_CHOICES = 6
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
        return tuple(name for name in names if self._count(*keys.of(name)) > self._cells[1])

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
        return not (times.view(np.int64) % DAY).any() and evenness(times) >= 0.9

    @cached_property
    def repeats(self) -> Ints:
        """The rows whose date and unit an earlier row has too."""
        keys = self.readings.keys
        alike = combine(self._of([keys.moment, keys.unit, keys.dataset]), len(self.rows))[0]
        return np.delete(self.rows, np.unique(alike, return_index=True)[1])


def refuse_without_evidence(crowding: Crowding, settings: SeriesConfig) -> None:
    readings, kind = crowding.readings, crowding.readings.nature.kind
    if settings.aggregate or readings.trap or not (readings.roles.value and crowding.crowded):
        return
    # A cumulative rate adds over time, but not over places.
    divided = kind == "running_total" and readings.naming.says in ("level", "share")
    adds = (kind in ("amount", "running_total") and not divided) or bool(readings.roles.effort)
    if kind is None and not readings.keys.shape.keyed:
        raise _which_kind(crowding)
    for name in sorted(crowding.pooled, key=lambda name: not holds_quantities(readings, name)):
        if not adds or holds_quantities(readings, name) or not _divides_one_amount(readings, name, settings):
            raise _which_rows(crowding, name, adds)
    if kind is None and crowding.over_time:
        raise _which_kind(crowding)
    if readings.keys.shape.keyed and kind != "running_total" and settings.duplicates == "once":
        _refuse_repeats(crowding, kind)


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
    return mentions(name, INDICATOR) or issues or (len(texts) <= 12 and named >= max(len(texts) / 2, 2))


def _divides_one_amount(readings: Readings, name: str, settings: SeriesConfig) -> bool:
    """`sales` are sales under every label, but what a `count` counts may be just what the label says."""
    roles = readings.roles
    stated = (
        settings.kind or roles.effort or name in (*roles.where, *roles.site, *roles.catch, *readings.totals.found)
    )
    return bool(
        stated or not readings.keys.shape.keyed or mentions(name, PARTITION) or not is_bare(str(roles.value))
    )


def _which_rows(crowding: Crowding, name: str, adds: bool) -> Question:
    readings, column = crowding.readings, crowding.readings.rows[name].folded
    counts, kind = column.counts(crowding.rows), readings.nature.kind
    sizes = np.bincount(column.codes[crowding.rows], abs(readings.values[crowding.rows]), len(column.texts))
    # Of amounts the largest matter most, and levels stay in the publisher's order.
    order = {text: at if kind in ("level", "share") else -sizes[at] for at, text in enumerate(column.texts)}
    labels = sorted(counts, key=lambda text: (not WHOLE.fullmatch(text), is_missing(text), order[text]))
    answers = [Answer(f"only {text or 'the unlabelled rows'}", {f"series.where.{name}": text}) for text in labels]
    answers = answers[:MOST_CHOICES]
    different, roles = holds_quantities(readings, name), readings.roles
    places = (name in roles.site or mentions(name, PLACE)) and not (different or adds or roles.by)
    each = {"series.by": [*roles.by, name]}
    answers.append(Answer("a report for each", each, harmless=places and kind in ("level", "share")))
    if adds:
        answers.append(
            Answer(
                "they are parts of one amount, to be added",
                {"series.aggregate": "sum"} if different else ANSWERS["amount"].settings,
            )
        )
    elif not different and kind != "running_total":
        stock = Answer(
            "levels that add over them, as beds do", {"series.kind": "level", "series.aggregate": "sum"}
        )
        answers += [ANSWERS["amount"]] * (kind is None) + [ANSWERS["running_total"]] * readings.nature.mostly_rises
        answers += [stock] * (
            kind != "share" and (kind is None or mentions(str(readings.roles.value), POPULATION))
        )
        answers += [Answer("their plain mean", {"series.aggregate": "mean"})] * (kind != "share")
    more = f" Any of its {len(labels):,} labels can be chosen." if len(labels) > MOST_CHOICES else ""
    return Question(f"A period has a row of {readings.roles.value!r} for each of several {name!r}.{more}", answers)


def _which_kind(crowding: Crowding) -> Question:
    readings = crowding.readings
    values = readings.values[crowding.rows]
    counts = bool(((values >= 0) & (values % 1 == 0)).all())
    counts = counts and (readings.keys.shape.keyed or values.std() > 0.5 * values.mean())
    answers = [ANSWERS["amount"], ANSWERS["level"]][:: 1 if counts else -1]
    if not readings.keys.shape.keyed:
        mean = Answer("measurements, to be averaged", {"series.kind": "level", "series.aggregate": "mean"})
        answers = [*(mean if answer is ANSWERS["level"] else answer for answer in answers), COUNT_ROWS]
    answers += [ANSWERS["running_total"]] * readings.nature.mostly_rises
    return Question(f"A period has several values of {readings.roles.value!r}. What are they?", answers)


def _refuse_repeats(crowding: Crowding, kind: str | None) -> None:
    """In a table of one row for each period, a second is more often a correction or a slip than an amount."""
    readings = crowding.readings
    if kind in ("level", "share") or readings.roles.effort:
        return
    if crowding.surplus and len(repeats := crowding.repeats) and crowding.regular:
        added = {"series.duplicates": "keep"} | ({} if kind else ANSWERS["amount"].settings)
        raise Question(
            f"Nearly every date has one row, but {len(repeats):,} rows repeat the date of another. "
            f"The first is {readings.rows.place(repeats[0])}.",
            [
                Answer("the last row counts", {"series.duplicates": "latest"}),
                Answer("they are to be added", added),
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
