"""Eurostat's bulk files, whose labels are packed into the first column and whose numbers carry flags."""

import re
from collections.abc import Sequence

from reportgen.table.columns import Column
from reportgen.table.readers.base import Cells, Table
from reportgen.table.readers.names import distinct_names

_CORNER = re.compile(r"([\w, ]+)\\\w+")
"""As in `sex,unit,geo\\time`: the labels of the rows, and after the backslash what the columns are."""
_FLAGS = re.compile(r"(?<=[\d:]) ?[@|A-Za-z ]+$")


def unpacked(table: Table) -> Table:
    corner = _CORNER.fullmatch(table.names[0]) if table.names else None
    return _Unpacked(table, corner[1].split(",")) if corner else table


class _Unpacked:
    def __init__(self, table: Table, labels: list[str]) -> None:
        self._table, self._labels = table, len(labels)
        self.file, self.settings, self.heading = table.file, table.settings, table.heading
        self.names = distinct_names([*labels, *table.names[1:]])

    def read(self, positions: Sequence[int], preview: bool) -> Cells:
        columns, numbers, whole = self._table.read([max(at - self._labels + 1, 0) for at in positions], preview)
        texts = (self._texts(at, column.texts) for at, column in zip(positions, columns, strict=True))
        return [Column.of("", one.codes, own) for one, own in zip(columns, texts, strict=True)], numbers, whole

    def _texts(self, position: int, texts: list[str]) -> list[str]:
        if position >= self._labels:
            return [_FLAGS.sub("", text) for text in texts]
        return [(text + "," * self._labels).split(",")[position] for text in texts]
