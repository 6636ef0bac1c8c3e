"""Split the rows by the `by` columns, in one pass however many groups there are."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Ints
from reportgen.errors import InputError
from reportgen.table.columns import Column, combine
from reportgen.table.readings import Readings

MAX_GROUPS = 10_000
EMPTY = "(empty)"


@dataclass(frozen=True)
class Group:
    labels: tuple[tuple[str, str], ...]
    rows: Ints
    """All of the group's rows, those that were left out included."""


class Buckets:
    """The positions that hold each code."""

    def __init__(self, codes: Ints, size: int) -> None:
        # NumPy sorts 16-bit numbers in linear time.
        self._order = np.argsort(codes.astype(np.uint16) if size <= 2**16 else codes, kind="stable")
        self._ends = np.r_[0, np.cumsum(np.bincount(codes, minlength=size))]

    def __getitem__(self, code: int | np.integer) -> Ints:
        return self._order[self._ends[code] : self._ends[code + 1]]


def group_column(readings: Readings, name: str) -> Column:
    """Letter case tells groups apart, except in the names of species, sexes and stages."""
    roles, column = readings.roles, readings.rows[name]
    return column.folded if name in (*roles.taxonomy, *roles.catch) else column


def split_groups(readings: Readings) -> Iterator[Group]:
    """The groups in the order of their names."""
    by, size = readings.roles.by, len(readings.rows)
    if not by:
        yield Group((), np.arange(size))
        return
    columns = [group_column(readings, name) for name in by]
    codes, examples = combine((column.codes for column in columns), size)
    # A trap that only ever came back empty is a place with a result, but BLANK is no species.
    of_places = readings.trap and not any(map(readings.keys.describes_catch, by))
    members = readings.visited & (readings.catch_wanted | of_places) & ~readings.ledger.left_at("total", "whole")
    found = np.flatnonzero(np.bincount(codes[members]))
    if len(found) > MAX_GROUPS:
        raise InputError(
            f"series.by: {', '.join(by)} gives {len(found):,} groups, and the limit is {MAX_GROUPS:,}. "
            "Group by a column with fewer values, or keep some with series.where."
        )
    names = {code: tuple(column.at(examples[code]) or EMPTY for column in columns) for code in found.tolist()}
    buckets = Buckets(codes, len(examples))
    for code in sorted(names, key=lambda code: [(name.casefold(), name) for name in names[code]]):
        yield Group(tuple(zip(by, names[code], strict=True)), buckets[code])
