"""Tables that stand side by side on one sheet, each with its own dates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

import numpy as np

from reportgen.config.series import SeriesConfig
from reportgen.questions import Answer, Question
from reportgen.table.columns import Column
from reportgen.table.guess.date_parts import as_dates, is_unnamed
from reportgen.table.guess.shape import is_numeric
from reportgen.table.readers.base import Cells, Table
from reportgen.table.readers.names import REPEATED
from reportgen.table.source import Source
from reportgen.table.spacing import distinct

TOP_ROWS = 60


@dataclass(frozen=True)
class Side:
    date: str
    columns: list[Column]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns if any(column.texts)]

    @property
    def values(self) -> list[str]:
        return [one.name for one in self.columns if one.name != self.date and is_numeric(one)]


class Part:
    """Some columns of a table, without the rows that only the others fill."""

    def __init__(self, table: Table, names: Sequence[str]) -> None:
        self._table, self.names = table, tuple(name for name in names if name in table.names)
        self.file, self.settings, self.heading = table.file, table.settings, table.heading

    def read(self, positions: Sequence[int], preview: bool) -> Cells:
        columns, numbers, whole = self._table.read(list(map(self._table.names.index, self.names)), preview)
        filled = np.any([column.test(bool) for column in columns], axis=0)
        return [columns[at].take(filled) for at in positions], numbers[filled], whole


def own_block(source: Source, settings: SeriesConfig) -> Source:
    """The one of several tables that has the value, or else the date. Any other source is returned as it is."""
    if source.reshaped or len(source.names) < 4 or source.find("sample_value"):
        return source
    blocks = _find_blocks(list(source.preview.columns.values()))
    if len(blocks) < 2:
        return source
    value, date = (source.find(name or "") for name in (settings.value, (settings.date or ("",))[0]))
    if not (settings.value or settings.date):
        answers = (Answer(f"by {one.date!r}", {"series.value": name}) for one in blocks for name in one.values)
        raise Question(f"{source.title} has tables side by side. Which column is the report about?", answers)
    own = next((block for block in blocks if (value or date) in block.names), None)
    if own and date and date not in own.names:
        raise Question(
            f"{source.title} has tables side by side, and {value!r} is not in the one that {date!r} dates.",
            [Answer("go by its own dates", {"series.date": own.date})],
        )
    return replace(source, tables=tuple(Part(table, own.names) for table in source.tables)) if own else source


def _find_blocks(columns: list[Column]) -> list[Side]:
    dated = [(at, step) for at, column in enumerate(columns) if (step := _step(column))]
    starts = [(0, columns[at]) for at, _ in dated[:1]]
    for (left, one), (right, other) in pairwise(dated):
        gaps = [at for at in range(left, right) if is_unnamed(columns[at]) and not any(columns[at].texts)]
        marked = bool(gaps or REPEATED.search(columns[right].name))
        unlike = max(one, other) > 2 * min(one, other)
        if right > left + 1 and _date_other_rows(starts[-1][1], columns[right], marked, unlike):
            starts.append((gaps[-1] if gaps else right, columns[right]))
    ends = [*(at for at, _ in starts[1:]), len(columns)]
    blocks = [Side(date.name, columns[at:end]) for (at, date), end in zip(starts, ends, strict=False)]
    return blocks if all(block.values for block in blocks) else []


def _step(column: Column) -> float:
    """The seconds between the dates at a column's top, or else 0. Something else may stand below them."""
    top = list(dict.fromkeys(takewhile(bool, (column.texts[code] for code in column.codes[:TOP_ROWS]))))
    seen = as_dates(Column(column.name, np.arange(len(top), dtype=np.int32), top))
    seconds = distinct(seen.times[~np.isnat(seen.times)]).astype(float) if seen else np.zeros(0)
    return float(np.median(np.diff(seconds))) if len(seconds) > 1 else 0


def _date_other_rows(left: Column, right: Column, marked: bool, unlike: bool) -> bool:
    """`marked` says that an empty column or a repeated name parts the two, and `unlike` that their periods differ.

    An order's day of shipping has neither, and a month beside each day fills the same rows.
    """
    one, other = (np.flatnonzero(column.test(bool)) for column in (left, right))
    once = len(right.texts) >= len(other)
    if len(one) != len(other):
        return marked or (unlike and once and all(rows[-1] < 1.05 * len(rows) for rows in (one, other)))
    return marked and once and left.texts != right.texts
