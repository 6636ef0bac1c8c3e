"""Rows are combined only on evidence. Where a period has several and the evidence is lacking, this asks."""

from dataclasses import replace

import numpy as np

from reportgen.config.series import PerColumn, SeriesConfig
from reportgen.questions import Answer, Question
from reportgen.table.cells import is_figure, is_missing
from reportgen.table.columns import count_distinct
from reportgen.table.crowding import Crowding
from reportgen.table.guess.collections import catch_answers
from reportgen.table.guess.kind import ANSWERS
from reportgen.table.guess.parts import are_parts
from reportgen.table.guess.repeats import PLAIN_MEAN, refuse_repeated_dates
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

MOST_CHOICES, MOST_KINDS, MOST_REPORTS = 6, 3, 200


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
    if settings.duplicates == "once" and not readings.roles.effort:
        refuse_repeated_dates(crowding)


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
