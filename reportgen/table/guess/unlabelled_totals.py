"""Find totals that no label marks: on date after date, one row is the sum of the rows beside it."""

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.questions import Answer, Question
from reportgen.table.columns import combine
from reportgen.table.guess.shape import sample_moments
from reportgen.table.guess.sums import MOSTLY, slack
from reportgen.table.keys import Keys
from reportgen.table.ledger import Ledger

FEWEST_TO_ASK, FEWEST_TO_DROP = 4, 8
"""How many different sums it takes, since a few small counts add up by chance."""
ADD_ALL = Answer("none is a total, so add them all", {"series.totals": "keep"})


def drop_unlabelled_totals(keys: Keys, values: Floats, ledger: Ledger) -> None:
    # Totals that a label has shown are evidence for the rest, since a label may change down the table.
    kept = ledger.kept
    rows = np.flatnonzero((kept | ledger.left_at("total")) & (abs(values) > 0))
    if not len(rows):
        return
    sample = sample_moments(keys.moment, rows)
    # A list's labels describe single rows, so its total may run across them.
    dimensions = keys.shape.dimensions
    for labels in [dimensions, ()] if dimensions and not keys.shape.keyed else [dimensions]:
        cells = [keys.moment, *keys.groups, *keys.of(*labels)]
        sums, without, figures = _sums_in_cells(cells, values, sample, kept)
        if figures < FEWEST_TO_ASK or len(sums) < MOSTLY * (len(sums) + len(without)):
            continue
        sums, without, figures = _sums_in_cells(cells, values, rows, kept)
        if not kept[sums].any():
            continue
        if len(without) or figures < FEWEST_TO_DROP:
            exception = f", but none at {keys.rows.place(without.min())}" if len(without) else ""
            raise Question(
                f"Some rows are the sum of their date's other rows, such as {keys.rows.place(sums.min())}"
                f"{exception}. If they are totals, delete them or label them Total.",
                [ADD_ALL],
            )
        ledger.drop("total", np.bincount(sums, minlength=len(values)) > 0)
        return


def _sums_in_cells(cells: list[np.ndarray], values: Floats, rows: Ints, kept: Bools) -> tuple[Ints, Ints, int]:
    """Of the cells with several rows: each one's total, a row of each that has none, and how many different
    totals have more than one part."""
    cell, examples = combine((codes[rows] for codes in cells), len(rows))
    size, whole = np.bincount(cell), np.bincount(cell, values[rows])
    error = abs(whole[cell] - 2 * values[rows])
    fitting = np.flatnonzero((size[cell] > 1) & (error <= slack(whole / 2, 2)[cell]))
    # A lone part equals its total, and only one of the two may go.
    fitting = fitting[np.lexsort((error[fitting], kept[rows[fitting]]))]
    found, best = np.unique(cell[fitting], return_index=True)
    sums, without = rows[fitting[best]], rows[examples[np.setdiff1d(np.flatnonzero(size > 1), found)]]
    return sums, without, len(np.unique(values[sums[size[found] > 2]]))
