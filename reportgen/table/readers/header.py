"""Find a table's header among the titles, export details and rows of units that people put around it."""

import re
from collections import Counter
from dataclasses import dataclass, field

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.table.cells import is_figure, is_words, name_key

HEAD_ROWS = 200
"""The header is looked for among this many rows."""
_ABOUT_TIME = re.compile(r"date|time|year|month|week|day|period|quarter", re.IGNORECASE)


@dataclass(frozen=True)
class Heading:
    """What stands around a table's names."""

    captions: tuple[str, ...] = ()
    units: dict[str, str] = field(default_factory=dict)
    """By the column's name."""
    has_header: bool = True


@dataclass(frozen=True)
class Layout:
    skip: int
    """Rows down to and including the header."""
    names: tuple[str, ...]
    heading: Heading


def find_layout(head: list[list[str]], file: str) -> Layout:
    """Read the first rows, whose cells are tidy."""
    if not any(map(any, head)):
        raise InputError(f"{file} is empty. Export it again.")
    if max(map(len, head)) > limits.MAX_COLUMNS:
        raise InputError(f"{file} has more than {limits.MAX_COLUMNS:,} columns, the limit. Export fewer.")
    header = _header_row(head)
    if header is None:
        return Layout(0, distinct_names([""] * max(map(len, head))), Heading(has_header=False))
    captions = (": ".join(filter(None, row)).lstrip("# ") for row in head[:header])
    return Layout(header + 1, distinct_names(head[header]), Heading(tuple(filter(None, captions))))


def _header_row(head: list[list[str]]) -> int | None:
    """The row that best names the columns which hold figures; None if the table starts without one."""
    figures = [[at for at, cell in enumerate(row) if is_figure(cell)] for row in head]
    body = [at for at, found in enumerate(figures) if found]
    if not body:
        return max(range(len(head)), key=lambda at: sum(map(bool, head[at])))
    counts = Counter(at for found in figures for at in found)
    numeric = [at for at, count in counts.items() if 2 * count >= max(counts.values())]

    def named(at: int) -> int:
        return sum(is_words(head[at][column]) for column in numeric if column < len(head[at]))

    def merit(at: int) -> tuple[int, ...]:
        words = {cell for cell in head[at] if is_words(cell) and cell[0] not in "([#"}
        next_figures = next(row for row in body if row > at)
        touches_body = all(map(any, head[at:next_figures]))
        return min(len(words), width), touches_body, any(map(_ABOUT_TIME.search, words)), -at

    width = Counter(len(head[at]) for at in body).most_common(1)[0][0]
    headers = [at for at in range(body[-1]) if named(at) > len(set(figures[at]) & set(numeric))]
    # A header may itself hold figures, such as the numbers of traps.
    headers += [at for at in body[:1] if at < body[-1] and named(at)]
    return max(headers, key=merit, default=None)


def distinct_names(header: list[str]) -> tuple[str, ...]:
    names: dict[str, str] = {}
    for at, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {at}"
        while name_key(name) in names:
            name = f"{name} (column {at})"
        names[name_key(name)] = name
    return tuple(names.values())
