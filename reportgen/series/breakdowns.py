"""Split a series by site and by species, so that a report can say where a catch came from."""

from collections import Counter
from typing import Literal

import numpy as np

from reportgen.arrays import Floats, Ints, numbered, places_among
from reportgen.series.amounts import Amounts
from reportgen.series.grid import gather
from reportgen.series.series import Breakdown
from reportgen.table.cells import is_missing
from reportgen.table.columns import Column, combine
from reportgen.table.guess.vocabulary import COORDINATE, mentions
from reportgen.table.readings import Readings

MOST_PARTS = 5_000


def site_names(readings: Readings) -> Column | None:
    """Each row's site, by as few of the columns as tell the sites apart."""
    roles = readings.roles
    # In a list of individuals, a position may be somebody's home.
    listed = roles.one_row_a_case or not roles.value
    columns = [readings.rows[name].folded for name in roles.site if not (listed and mentions(name, COORDINATE))]
    codes, examples = combine(
        [one.codes for one in columns] if listed else [readings.keys.site], len(readings.rows)
    )
    if not 1 < len(examples) <= MOST_PARTS:
        return None
    varying = [column for column in columns if len({column.at(row) for row in examples} - {""}) > 1] or columns

    def joined(row: int, coordinates: bool) -> str:
        cells = (column.at(row) for column in varying if mentions(column.name, COORDINATE) == coordinates)
        return ", ".join(cell for cell in cells if cell and not (coordinates and is_missing(cell)))

    worded = [joined(row, False) for row in examples]
    uses = Counter(worded)
    names = [
        name
        if not (place := joined(row, True)) or (name and uses[name] == 1)
        else f"{name} ({place})"
        if name
        else place
        for name, row in zip(worded, examples, strict=True)
    ]
    return Column.of("site", codes, [name or "(empty)" for name in names])


def species_names(readings: Readings) -> Column | None:
    """Each row's species, with its genus where the source keeps the two apart."""
    columns = [readings.rows[name].folded for name in readings.roles.species]
    if not columns:
        return None
    codes, examples = combine((column.codes for column in columns), len(readings.rows))
    pairs = [(columns[0].at(row), columns[-1].at(row)) for row in examples]
    names = [
        f"{genus} {name}"
        if name.islower() and " " not in name and name != genus and not is_missing(genus)
        else name
        for name, genus in pairs
    ]
    return Column.of(columns[0].name, codes, [name or "(empty)" for name in names])


def break_down(
    kind: Literal["site", "species"],
    names: Column,
    totals: Amounts,
    effort: Amounts | Floats | None,
    aggregate: str,
) -> Breakdown | None:
    """`effort` is each site's own, or for species that of each whole period."""
    sampled = effort if isinstance(effort, Amounts) else totals
    found = sorted(np.flatnonzero(np.bincount(names.codes[sampled.rows])).tolist(), key=names.texts.__getitem__)
    if not 1 < len(found) <= MOST_PARTS:
        return None
    rank = np.zeros(len(names.texts), np.int64)
    rank[found] = np.arange(len(found))

    def cell(amounts: Amounts) -> Ints:
        return amounts.period * len(found) + rank[names.codes[amounts.rows]]

    cells, places = numbered(cell(sampled))
    period, part = np.divmod(cells, len(found))

    def gathered(amounts: Amounts, how: str) -> Floats:
        within = places if amounts is sampled else places_among(cells, cell(amounts))
        return np.nan_to_num(gather(within, amounts.amount, len(cells) + 1, how))[:-1]

    own = gathered(effort, "sum") if isinstance(effort, Amounts) else None if effort is None else effort[period]
    return Breakdown(
        kind, tuple(names.texts[code] for code in found), period, part, gathered(totals, aggregate), own
    )
