"""Columns that follow from others: copies, sums, running totals, moving averages and growth."""

from itertools import takewhile

import numpy as np
import pandas as pd

from reportgen.arrays import Ints
from reportgen.table.cells import is_missing
from reportgen.table.columns import Column, Rows, combine
from reportgen.table.guess import vocabulary
from reportgen.table.guess.shape import (
    Shape,
    is_whole,
    rough_numbers,
    spread_rows,
)
from reportgen.table.guess.vocabulary import DENOMINATORS, mentions, says, words

FEW_COLUMNS = 6


def without_copies(numeric: list[Column]) -> list[Column]:
    """An export may give one reading twice: as a number and as text, or before and after its gaps were filled."""
    if not 1 < len(numeric) <= FEW_COLUMNS:
        return numeric
    rows = spread_rows(np.arange(len(numeric[0].codes)), 2000)
    cells = {one.name: {(row, text) for row in rows if not is_missing(text := one.at(row))} for one in numeric}
    kept: list[str] = []
    for name in sorted(cells, key=lambda name: -len(cells[name])):
        varied = len({text for _, text in cells[name]}) > 3
        kept += [name] * (not (varied and any(cells[name] <= cells[other] for other in kept)))
    return [column for column in numeric if column.name in kept]


def one_unit(rows: Rows, shape: Shape) -> Ints:
    """The rows of the place that has most."""
    unit = combine((rows[name].codes for name in shape.dimensions), len(rows))[0]
    return np.flatnonzero(unit == np.bincount(unit).argmax())


def without_asides(rows: Rows, numeric: list[Column], shape: Shape) -> list[Column]:
    """Leave out another's running total, moving mean or growth, an uncertainty, a population or a steady code."""
    if len(numeric) > FEW_COLUMNS:
        return numeric
    own = one_unit(rows, shape)[-400:]
    numbers = {column.name: pd.Series(rough_numbers(column, own)) for column in numeric}

    per_head = any("per" in words(column.name) for column in numeric)
    measured = any(len(column.texts) > 50 and "0" not in column.texts for column in numeric)

    def is_aside(column: Column) -> bool:
        if per_head and mentions(column.name, vocabulary.POPULATION) and "per" not in words(column.name):
            return True
        if mentions(column.name, vocabulary.UNCERTAINTY) and not is_whole(column):
            return True
        counts = {text: count for text, count in column.counts().items() if not is_missing(text)}
        usual = next(iter(counts))
        # Rare events are mostly 0, and are no aside. Without a name, beside a measurement, they are its flags.
        flag = measured and column.name.startswith("column ") and is_whole(column)
        if (
            len(rows) > 100
            and len(counts) < 30
            and (usual != "0" or flag)
            and counts[usual] > 0.9 * sum(counts.values())
        ):
            return True
        return any(
            _is_derived(numbers[column.name], base) for name, base in numbers.items() if name != column.name
        )

    return [column for column in numeric if not is_aside(column)] or numeric


def _is_derived(column: "pd.Series[float]", base: "pd.Series[float]") -> bool:
    if base.nunique() < 3 or column.nunique() < 5:
        return False
    # Rounding to a tenth excuses nothing where the figures themselves are no larger than that.
    digit = 0.51 if not (column.dropna() % 1).any() else min(0.051, 0.15 * base.std())
    for order in (slice(None), slice(None, None, -1)):
        own, source = column[order], base[order]
        means = [(own, source.rolling(7, center=centred).mean()) for centred in (False, True)]
        # Any rare count is within rounding of another's mean.
        forms = [(own.diff(), source), *means * (base.nunique() >= 5)]
        if any(((one - other).abs() <= digit)[other > 0].mean() > 0.9 for one, other in forms):
            return True
        if any(_is_growth(own, source, lag) for lag in (1, 4, 12)):
            return True
    return False


def _is_growth(column: "pd.Series[float]", base: "pd.Series[float]", lag: int) -> bool:
    """Whether a column is the base's change in percent. Any two figures near zero agree, so those do not count."""
    growth = 100 * (base / base.where(base > 0).shift(lag) - 1)
    errors = (column - growth).abs()[column.abs() > 0.25].dropna()
    return bool(len(errors) >= 10 and (errors <= 0.11).mean() > 0.9)


def total_of_others(columns: list[Column]) -> list[Column]:
    """A column that sums all the others, or is called a total and sums those that share a word with it."""
    rows = spread_rows(np.arange(len(columns[0].codes)), 200)
    numbers = {column.name: np.nan_to_num(rough_numbers(column, rows)) for column in columns}
    everything, totals = np.sum(list(numbers.values()), axis=0), []
    for column in columns:
        own, shared = numbers[column.name], frozenset(words(column.name))
        # `delays` is as good as a total beside `arrival delays` and `departure delays`.
        called = "total" in shared or all(shared <= set(words(name)) for name in numbers)
        akin = [
            found for name, found in numbers.items() if called and name != column.name and mentions(name, shared)
        ]
        # Of three columns that add up, any may be the subject, unless two are mere codes such as `m` and `f`.
        coded = len(column.name) > 2 and all(len(name) <= 2 for name in numbers if name != column.name)
        plain = called or coded or vocabulary.PLAIN_TOTAL.fullmatch(column.name)
        sums = [everything - own] * (len(columns) > (2 if plain else 3)) + [np.sum(akin, axis=0)] * (len(akin) > 1)
        # A rare count may equal the rest by chance.
        often = np.count_nonzero(own) >= min(len(own) / 2, 8)
        if often and any(np.isclose(added, own, rtol=1e-9)[own != 0].mean() > 0.9 for added in sums):
            totals.append(column)
    return totals


def is_sum_of_counts(rows: Rows, name: str) -> bool:
    """Whether a column is on every row the sum of the whole numbers that stand next to it."""
    names, some = list(rows.columns), spread_rows(np.arange(len(rows)), 200)
    if len(rows[name].texts) < 8 or not is_whole(rows[name]):
        return False
    at, own = names.index(name), rough_numbers(rows[name], some)
    for side in (names[at + 1 :], names[:at][::-1]):
        parts = [rough_numbers(rows[one], some) for one in takewhile(lambda one: is_whole(rows[one]), side[:30])]
        varied = [part for part in parts if np.ptp(part) > 0]
        if any((added == own).all() and (varied[0] != own).any() for added in np.cumsum(varied, axis=0)[1:]):
            return True
    return False


def grand_total(columns: list[Column]) -> Column | None:
    """One that is called a total, and that no other passes, though the table may list only some of its parts."""
    # Beside a share or a rate, the largest total is its denominator.
    if any(says(column.name) in ("share", "level") for column in columns):
        return None
    rows = spread_rows(np.arange(len(columns[0].codes)), 200)
    numbers = np.nan_to_num([rough_numbers(column, rows) for column in columns])
    largest = int(numbers.sum(1).argmax())
    name = columns[largest].name
    # `Total cases` beside `new cases` is the same quantity, run up.
    twins = sum(words(one.name)[1:] == words(name)[1:] != () for one in columns)
    called = "total" in words(name) and not mentions(name, DENOMINATORS) and twins != 2
    return columns[largest] if called and np.mean(numbers[largest] == numbers.max(0)) > 0.8 else None


def runs_up_alone(total: Column, columns: list[Column], rows: Ints) -> bool:
    """All cases so far are the dead, the recovered and the ill. The ill are another kind of figure, since they
    come and go, so the sum does not stand for its parts."""

    def turns_back(column: Column) -> bool:
        numbers = rough_numbers(column, spread_rows(rows, 200))
        changes = np.diff(numbers[~np.isnan(numbers)])
        rises, falls = changes[changes > 0].sum(), -changes[changes < 0].sum()
        return bool(min(rises, falls) > 0.05 * max(rises, falls))

    numbers = np.nan_to_num(rough_numbers(total, spread_rows(rows, 200)))
    from_little = numbers.max() > 5 * min(numbers[0], numbers[-1])
    return from_little and not turns_back(total) and any(map(turns_back, columns))
