"""One of a workbook's like sheets, with its name as a first column: that may alone give its year or place."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.table.columns import Column
from reportgen.table.guess.vocabulary import date_part
from reportgen.table.readers.base import Cells, Table
from reportgen.table.readers.names import distinct_names


class NamedSheet:
    def __init__(self, table: Table, label: str, column: str, name: str = "") -> None:
        self._table, self._label = table, label
        self.file = replace(table.file, name=f"{table.file.name} [{name}]") if name else table.file
        self.settings, self.heading = table.settings, table.heading
        if name and column == "year":
            # The first sheet's title becomes that of all the years.
            captions = (" ".join(line.replace(label, "").split()) for line in table.heading.captions)
            self.heading = replace(table.heading, captions=tuple(captions))
        taken = any(date_part(own) == column for own in table.names)
        self.names = (distinct_names([*table.names, "sheet" if taken else column])[-1], *table.names)

    def read(self, positions: Sequence[int], preview: bool) -> Cells:
        columns, numbers, whole = self._table.read([max(at - 1, 0) for at in positions], preview)
        own = Column("", np.zeros(len(numbers), np.int32), [self._label])
        return [column if at else own for at, column in zip(positions, columns, strict=True)], numbers, whole
