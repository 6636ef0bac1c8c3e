"""Columns' names and units, from the rows of a header."""

import re
from itertools import accumulate, zip_longest

from reportgen.table.cells import is_figure, is_words, name_key
from reportgen.table.guess.date_parts import YEAR

_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|.*[%°‰=^µ²³$€£].*|\S+/\S+|deg\w*( \w)?|in .*"
    r"|[kcmMG]?(m|g|l|w|wh|pa|v|j|b|t|s)|[cfk]|hpa|mbar|pp[mb]|ft|in|cfs|mph|usd|eur|gbp|per ?cent|celsius"
    r"|utc|y{2,4}|yr|mo|d[dy]|hr|mn|(day|hour|minute|second)s?"
    r"|(tonne|ton|unit|person|number|thousand|[mb]illion|dollar)s?"
)
"""Only decides whether a row below the names is shown as units or as more of the names."""
_UNIT_KEY = re.compile(r"(?i)units?( of measure\w*)?:?|einheit|unité|unidad")
REPEATED = re.compile(r" \(column \d+\)$")
"""What is added to a name that an earlier column has too."""


def distinct_names(header: list[str]) -> tuple[str, ...]:
    names: dict[str, str] = {}
    for at, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {at}"
        while name_key(name) in names:
            name = f"{name} (column {at})"
        names[name_key(name)] = name
    return tuple(names.values())


def is_unit_row(row: list[str], below_header: bool, numeric: list[int]) -> bool:
    if len(row) > 1 and _UNIT_KEY.fullmatch(row[0]):
        return 2 * sum(map(bool, row[1:])) >= len(numeric) > 0
    cells = [row[at] for at in numeric if at < len(row) and row[at]]
    units = [cell for cell in cells if len(cell) < 40 and _UNIT.fullmatch(cell) and not re.search(r"\d/\d", cell)]
    return below_header and bool(units) and 2 * len(units) >= len(cells)


def units_in(row: list[str], names: tuple[str, ...]) -> dict[str, str]:
    bare = (re.sub(r"^[(\[](.*)[)\]]$", r"\1", cell.removeprefix("in ")) for cell in row)
    return {
        name: unit
        for name, unit in zip(names, bare, strict=False)
        if 0 < len(unit) < 40 and not _UNIT_KEY.fullmatch(unit)
    }


def descriptions_in(rows: list[list[str]], names: tuple[str, ...], numeric: list[int]) -> dict[str, str]:
    """From rows whose words differ over the columns of figures, or from lines such as `RD = rainfall` or
    `RD,daily rain`."""
    columns = {at for at in numeric if 0 < at < len(names)}
    # A series that begins late has no figure in the first rows, and is described all the same.
    across = ({at: cell for at, cell in enumerate(row[: len(names)]) if at and is_words(cell)} for row in rows)
    telling = [cells for cells in across if columns <= cells.keys() and len({cells[at] for at in columns}) > 1]
    if worded := [cells for cells in telling if all(" " in cells[at] for at in columns)]:
        enough = [cells for cells in worded if len(set(cells.values())) == len(cells)][:1] or telling
        phrases = {at: re.split(r"\s*;\s*", ";".join(cells.get(at, "") for cells in enough)) for at in worded[0]}
        return {names[at]: ", ".join(filter(None, parts)) for at, parts in phrases.items()}
    lines = (", ".join(dict.fromkeys(filter(None, row))) for row in rows)
    legend = (re.fullmatch(r"(\S+?)(?: +=|,) (\S+ .+|(?<== ).+)", line) for line in lines)
    return {line[1]: line[2].rstrip("/:;. ") for line in legend if line and line[1] in names}


def joined_names(
    block: list[list[str]], main: int, numeric: list[int], wrapped: bool
) -> tuple[tuple[str, ...], bool]:
    """The main row's cells, unless the rows beside it are needed to tell the columns apart. Says if they were."""
    stacked, spread = _stack(block), _stack([*(_spread(row, block[-1]) for row in block[:-1]), block[-1]])
    years = [
        all(YEAR.fullmatch(cell) or not is_figure(cell) for cell in row) and any(map(is_figure, row))
        for row in block
    ]
    figured = [any(map(is_figure, row)) for row in block[:-1]]
    if figured.count(True) == years[:-1].count(True) == 1 and not years[-1] and sum(map(bool, block[-1])) > 3:
        return distinct_names(spread), True
    choices = [stacked, spread] if wrapped else [block[main], stacked, spread]
    best = max(choices, key=lambda names: len({names[at] for at in numeric if at < len(names)} - {""}))
    return distinct_names(best), best is not block[main]


def tiers_in(block: list[list[str]], names: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """The cells that each name was joined from, where an upper row's cell stands over several columns."""
    columns = zip_longest(*(_spread(row, block[-1]) for row in block[:-1]), block[-1], fillvalue="")
    tiers = (tuple(dict.fromkeys(filter(None, cells))) for cells in columns)
    return {name: own for name, own in zip(names, tiers, strict=False) if own[1:] and " ".join(own) == name}


def _stack(rows: list[list[str]]) -> list[str]:
    return [" ".join(dict.fromkeys(filter(None, cells))) for cells in zip_longest(*rows, fillvalue="")]


def _spread(row: list[str], lowest: list[str]) -> list[str]:
    """A group's name, written over its first column, holds until the next. A title in the corner does not."""
    padded = row + [""] * (len(lowest) - len(row))
    groups = accumulate(padded[1:], lambda left, cell: cell or left, initial="")
    filled = [padded[0], *list(groups)[1:]]
    return [group if under else own for group, own, under in zip(filled, padded, lowest, strict=False)]
