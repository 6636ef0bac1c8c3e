"""The heading rows of a wide table, as a label for the rows below each."""

import re

import numpy as np

from reportgen.arrays import Bools
from reportgen.table.cells import is_words
from reportgen.table.columns import Codes, Column, count_distinct

SECTION = "section"
_FOOTNOTE = re.compile(r"\s*(\(\d\)|\[\d\]|[*†:]+)$")


def find_sections(labels: list[Column], filled: Bools, numbers: Codes) -> Column | None:
    """None unless the headings tell apart rows that have the same labels. `filled` rows have a cell for a date."""
    # A sheet's name stands beside every row, the headings too.
    labels = [column for column in labels if len(column.texts) > 1]
    texts, codes = [""], np.zeros(len(numbers), np.int32)
    for row in np.flatnonzero(~filled):
        written = {column.at(row) for column in labels} - {""}
        if len(written) == 1 and is_words(text := written.pop()):
            codes[row] = len(texts)
            texts.append(_FOOTNOTE.sub("", text))
    if len(texts) == 1:
        return None
    order = np.argsort(numbers)
    headed = np.where(codes[order] > 0, np.arange(len(order)), 0)
    codes[order] = codes[order][np.maximum.accumulate(headed)]
    sections = Column.of("", codes, texts)
    own, rows = [column.codes[filled] for column in labels], int(filled.sum())
    apart = count_distinct([*own, sections.codes[filled]], rows) - count_distinct(own, rows)
    # A row without figures may stand between two that are both called `Other`.
    return sections if apart >= max(0.1 * rows, 1) else None
