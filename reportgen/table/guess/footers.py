"""Rows without a date that sum up the dated ones, in whatever words they say so."""

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.table.columns import Column, Rows
from reportgen.table.numbers import split_number, to_float

FEWEST = 3


def sum_the_rest(rows: Rows, value: Column, suspects: Bools, dated: Bools) -> Bools:
    """The suspects that hold the sum or the mean of their file's dated rows, or of those since the one before."""
    found = np.zeros(len(rows), bool)
    if not suspects.any():
        return found
    order = np.lexsort((rows.number, rows.file))
    block = np.empty_like(order)
    block[order] = np.cumsum(suspects[order]) - suspects[order]
    parts = [split_number(text) for text in value.texts]
    for mark in ".,":
        values = np.array([to_float(*part[:2], mark) if part else np.nan for part in parts])[value.codes]
        rounding = np.array([0.5 * 10.0 ** -len(part[1].partition(mark)[2]) if part else 0 for part in parts])
        for group in (rows.file, block):
            found |= suspects & _sums_up(values, rounding[value.codes], group, dated & ~np.isnan(values))
    return found


def _sums_up(values: Floats, rounding: Floats, group: np.ndarray, summed: Bools) -> Bools:
    """Whole numbers add exactly. Their mean must have a fraction, since any row may lie at a whole one."""
    count, total = (np.bincount(group, weights)[group] for weights in (summed, np.where(summed, values, 0)))
    rounded = rounding < 0.5
    is_sum = abs(values - total) <= rounding * rounded * np.sqrt(count) + 1e-9 * abs(total)
    is_mean = rounded & (abs(values - total / np.maximum(count, 1)) <= rounding)
    return (count >= FEWEST) & (is_sum | is_mean)
