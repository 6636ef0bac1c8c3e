"""Find the labels whose values are sums of other labels' values, at any depth."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Bools, Floats, Ints

CANDIDATES = 40
"""Only the largest labels are tried as sums. If any of many labels is one, so is one of these."""
MOSTLY = 0.9
"""The share of the dates on which a sum must hold. The rest have revisions, or cells that were withheld."""
MOST_SOLVED, MOST_PAIRED = 120, 300


@dataclass(frozen=True)
class Sums:
    labels: tuple[int, ...] = ()
    whole: int | None = None
    """The label that stands for all the others."""
    complete: bool = True
    """Whether the labels that are left are known to hold no further sums."""


def find_sums(table: Floats, subtotals: bool) -> Sums:
    """`table` has a column for each label, and NaN where a label has no row. `subtotals` looks for those too."""
    present, values = ~np.isnan(table), np.nan_to_num(table)
    sizes = abs(values).sum(0) / np.maximum(present.sum(0), 1)
    order = np.argsort(sizes)
    order = order[sizes[order] > 0]
    labels: list[int] = []
    whole, solvable = None, len(order) <= CANDIDATES and len(table) >= 1.5 * len(order)
    for label in order[-(CANDIDATES if subtotals else 1) :].tolist():
        others = order[~np.isin(order, [label, *labels])]
        cells = present[:, label] & present[:, others].any(1)
        total, parts = values[cells, label], values[np.ix_(cells, others)]
        if len(others) < 2 or len(np.unique(total)) < 4:
            continue
        layers = _layers(total, parts)
        if layers or (subtotals and _is_partial_sum(total, parts[:, sizes[others] <= sizes[label]])):
            labels.append(label)
            whole = label if layers else whole
            solvable = layers == 1 or (solvable and not layers)
    return Sums(tuple(labels), whole, solvable)


def _layers(total: Floats, parts: Floats) -> int:
    """How many times over the parts add up to the total: twice for regions and their districts; else 0."""
    layers = round(parts.sum() / total.sum()) if total.sum() else 0
    if not 1 <= layers <= min(4, parts.shape[1] // 2) or (layers > 1 and (parts > total[:, None]).any()):
        return 0
    return layers if _adds_up(total, parts / layers) else 0


def _is_partial_sum(total: Floats, parts: Floats) -> bool:
    if parts.shape[1] < 2:
        return False
    choices = [_largest_that_fit(total, parts), _best_pair(total, parts)]
    if parts.shape[1] <= min(MOST_SOLVED, len(total) - 2):
        choices.append(np.flatnonzero(np.linalg.lstsq(parts, total)[0] > 0.5))
    # Among many labels some match a few small counts by chance, so the total must say more than the choice does.
    distinct = np.unique(total)
    bits = np.log2(1 + abs(distinct) / np.maximum(2 * slack(distinct, 2), 1 * (distinct % 1 == 0))).sum()
    return any(
        bits > 12 + len(some) * np.log2(parts.shape[1]) and _adds_up(total, parts[:, some]) for some in choices
    )


def _best_pair(total: Floats, parts: Floats) -> Ints:
    """Such as the world, and the world without China. Among the largest only, as every pair is tried."""
    skipped = max(parts.shape[1] - MOST_PAIRED, 0)
    parts = parts[:, skipped:]
    alone = (parts**2).sum(0) - 2 * total @ parts
    misfit = alone[:, None] + alone + 2 * parts.T @ parts
    np.fill_diagonal(misfit, np.inf)
    return skipped + np.array(np.unravel_index(misfit.argmin(), misfit.shape))


def _largest_that_fit(total: Floats, parts: Floats) -> Ints:
    """With more labels than dates nothing can be solved for, so take the largest part that fits, and go on."""
    left, fitting = total + slack(total, 4), np.arange(parts.shape[1])
    taken: list[int] = []
    while len(fitting := fitting[(parts[:, fitting] <= left[:, None]).all(0)]) and len(taken) < MOST_SOLVED:
        taken.append(fitting[-1])
        left, fitting = left - parts[:, fitting[-1]], fitting[:-1]
    return np.array(taken, np.int64)


def slack(total: Floats, parts: int) -> Floats:
    """Publishers round each figure on its own. Small counts have nothing to round."""
    last_digit = next((step for step in (1, 0.1, 0.01) if np.allclose(total / step, np.rint(total / step), 0)), 0)
    return np.maximum(1e-4 * abs(total), np.minimum(last_digit * np.sqrt(parts), 0.01 * abs(total))) + 1e-9


def agree(total: Floats, parts: Floats) -> Bools:
    return abs(parts.sum(1) - total) <= slack(total, parts.shape[1])


def _adds_up(total: Floats, parts: Floats) -> bool:
    telling = (total != 0) | parts.any(1)
    total, parts = total[telling], parts[telling]
    if not are_independent(parts) or agree(total, parts).mean() < MOSTLY:
        return False
    # Flat series can match in size by chance, but not in their ups and downs too.
    return bool(np.median(abs(parts.sum(1) - total)) < 0.25 * total.std())


def are_independent(parts: Floats) -> bool:
    """Multiples of one series add up to another multiple, which proves nothing."""
    if min(parts.shape) < 2:
        return False
    first = parts[:, abs(parts).sum(0).argmax()]
    return not np.allclose(np.outer(first, first @ parts / (first @ first or 1)), parts, 1e-9)
