"""Find what tells a table's rows apart, from its cells alone: the columns' names play almost no part."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.table.cells import is_missing, is_words
from reportgen.table.columns import Column, Rows, combine, count_distinct
from reportgen.table.guess.vocabulary import COORDINATE, PARTITION, is_identifier, is_quantity, mentions
from reportgen.table.numbers import split_number, to_float

_BAND = re.compile(r"[\d,]+ ?([-–] ?[\d,]+|\+)")
_STAMP = re.compile(r"[\d./-]{10}[T ]\d\d:\d\d:\d\d")
SAMPLE_ROWS = 60_000
FEWEST_MOMENTS, LASTING, MOST_CODES = 16, 6, 30
KEYED = 0.9
"""The share of the rows that date and labels must tell apart. The rest are repeats or corrections."""


@dataclass(frozen=True)
class Shape:
    dimensions: tuple[str, ...] = ()
    """The fewest columns that tell the rows of one date apart. Each combination of their labels is a unit."""
    keyed: bool = False
    """Whether there is one row for each date and unit, as in a publisher's table and unlike a list of sales."""


def spread_texts(column: Column, most: int = 50) -> list[str]:
    """Some of a column's distinct texts, from all over it."""
    return [text for text in column.texts[:: max(1, len(column.texts) // most)] if not is_missing(text)]


def is_numeric(column: Column) -> bool:
    texts = spread_texts(column)
    numbers = sum(split_number(text.lstrip("<>≤≥~ ")) is not None for text in texts)
    if is_quantity(column.name) and any(text[0].isdigit() and not _BAND.fullmatch(text) for text in texts):
        return True
    # A few distinct words, such as a unit below the header, can outnumber the numbers of a short column.
    if 0 < 2 * numbers <= len(texts) < 8:
        return 2 * column.test(split_number).sum() > (~column.test(is_missing)).sum()
    return 2 * numbers > len(texts) and not _is_nearly_all_words(column)


def _is_nearly_all_words(column: Column) -> bool:
    """A few stray numbers, each different, can outnumber the labels. One word, as `ND`, may stand for a number."""
    cells = [column.texts[code] for code in column.codes[:: max(1, len(column.codes) // 100)]]
    filled = [cell for cell in cells if not is_missing(cell)]
    worded = [cell for cell in filled if cell[0].isalpha() and not any(map(str.isdigit, cell))]
    return len(set(worded)) > 1 and len(worded) > 0.9 * len(filled)


def is_whole(column: Column) -> bool:
    return all(text.isdigit() for text in spread_texts(column))


def rough_numbers(column: Column, rows: Ints | slice = slice(None)) -> Floats:
    """Good enough to guess from: NaN for any cell that is no number."""
    found, codes = np.unique(column.codes[rows], return_inverse=True)
    parts = (split_number(column.texts[code]) for code in found)
    return np.array([to_float(*part[:2], ".") if part else np.nan for part in parts])[codes]


def spread_rows(rows: Ints, most: int) -> Ints:
    return rows[:: max(1, len(rows) // most)]


def sample_moments(moment: Ints, rows: Ints) -> Ints:
    """All the rows of some of the moments, so that a large table's arithmetic costs no more than a small one's."""
    if len(rows) <= SAMPLE_ROWS:
        return rows
    found = np.bincount(moment[rows]) > 0
    stride = max(1, min(len(rows) // SAMPLE_ROWS, int(found.sum()) // FEWEST_MOMENTS))
    return rows[(np.cumsum(found) % stride == 0)[moment[rows]]]


def depends(codes: np.ndarray, on: Sequence[np.ndarray]) -> bool:
    """Whether these codes are settled by the others."""
    return count_distinct([*on, codes], len(codes)) == count_distinct(on, len(codes))


def is_one_a_row(column: Column) -> bool:
    """Whether most rows have a text of their own, as they do in a column of names, addresses or notes."""
    texts = spread_texts(column)
    return 2 * len(column.texts) > len(column.codes) + 2 and 2 * sum(map(is_words, texts)) > len(texts)


def is_free_text(column: Column) -> bool:
    """Whether nearly every row has some words, and most have their own."""
    if not is_one_a_row(column) or column.test(is_missing).mean() > 0.1:
        return False
    return bool(np.median([len(re.findall(r"[^\W\d_]{2,}", text)) for text in spread_texts(column)]) >= 3)


def is_stamp(column: Column) -> bool:
    """Whether a column holds times within one day: those at which the rows were exported."""
    texts = spread_texts(column)
    return len({text[:10] for text in texts}) == 1 < len(texts) and all(map(_STAMP.match, texts))


def label_columns(preview: Rows, moment: np.ndarray, taken: Collection[str]) -> tuple[str, ...]:
    """The columns whose cells recur as labels: words, and numbers that stand for places or kinds."""
    few_dates = count_distinct([moment], len(preview)) < 3
    free = [column for name, column in preview.columns.items() if name not in taken and not is_stamp(column)]
    recurring = [column for column in free if few_dates or 2 * len(column.texts) <= len(preview) + 2]
    numeric = [column for column in recurring if is_numeric(column)]
    labels = [column for column in recurring if all(column is not other for other in numeric)]
    labels += [column for column in numeric if is_identifier(column.name) or _is_flag(column)]
    cells, examples = combine([moment, *(column.codes for column in labels)], len(preview))
    for column in numeric:
        coded = is_whole(column) and not is_quantity(column.name)
        if (coded and _makes_panel(column, cells, len(examples))) or _tells_repeats_apart([column], cells):
            labels.append(column)
    taken = {column.name for column in labels}
    labels += _crossed_codes([column for column in numeric if column.name not in taken], labels, moment)
    return tuple(sorted({column.name for column in labels}))


def _is_flag(column: Column) -> bool:
    return set(column.texts) <= {"0", "1", ""} or len(column.texts) == 1


def _makes_panel(column: Column, cells: Ints, count: int) -> bool:
    """Whether each date has most of these numbers once, as it would have the numbers of shops."""
    distinct = count_distinct([cells, column.codes], len(cells))
    return distinct == len(cells) >= max(1.5 * count, 0.7 * count * len(column.texts))


def _crossed_codes(numeric: list[Column], labels: list[Column], moment: np.ndarray) -> tuple[Column, ...]:
    """Treatment and replicate tell a date's rows apart only together. Each code is about as common as the next."""
    few = (column for column in numeric if len(column.texts) <= MOST_CODES and not is_quantity(column.name))
    even = [column for column in few if _agreement(column) * len(column.texts) < 1.5][:LASTING]
    if len(even) < 2:
        return ()
    cells = combine([moment, *(column.codes for column in labels)], len(moment))[0]
    sets = (some for size in (2, 3) for some in combinations(even, size))
    return next((some for some in sets if _tells_repeats_apart(some, cells)), ())


def _agreement(column: Column) -> float:
    """The chance that two rows have the same text."""
    return float(np.sum((np.bincount(column.codes) / len(column.codes)) ** 2))


def _tells_repeats_apart(columns: Sequence[Column], cells: Ints) -> bool:
    """Whether rows that share a date hardly ever share one of a few numbers, as readings would by chance."""
    if any(len(column.texts) > MOST_CODES or column.test(is_missing).any() for column in columns):
        return False
    by_chance = _pairs(cells) * np.prod(list(map(_agreement, columns)))
    # Among several sets of columns, one may do well by luck.
    if by_chance < LASTING * len(columns):
        return False
    return bool(20 * _pairs(combine([cells, *(one.codes for one in columns)], len(cells))[0]) <= by_chance)


def _pairs(cells: Ints) -> int:
    sizes = np.bincount(cells)
    return int(sizes @ (sizes - 1)) // 2


def _follows_the_date(column: Column, used: Ints, moment: Ints) -> bool:
    """A year or a week beside the date divides nothing, even where a few rows have it wrong."""
    shared = used[(np.bincount(moment[used]) > 1)[moment[used]]]
    if not len(shared) or not is_whole(column):
        return False
    labels = np.bincount(moment[shared][combine([moment[shared], column.codes[shared]], len(shared))[1]])
    return bool(np.mean(labels[labels > 0] == 1) >= 0.8 and len(column.texts) > 2)


def find_shape(rows: Rows, labels: Sequence[str], moment: Ints, used: Ints) -> Shape:
    """Start from all the labels, and leave out each that the rest can do without, the least telling first."""
    used = sample_moments(moment, used)
    codes = {name: rows[name].folded.codes[used] for name in labels}
    sizes = {name: int(np.count_nonzero(np.bincount(found))) for name, found in codes.items()}
    kept = [name for name in labels if sizes[name] > 1 and not _follows_the_date(rows[name], used, moment)]

    def told_apart(names: Sequence[str]) -> int:
        return count_distinct([moment[used], *(codes[name] for name in names)], len(used))

    def telling(name: str) -> tuple[bool, bool, bool, int, float, str]:
        texts = spread_texts(rows[name])
        worded = 2 * sum(bool(re.match(r"[^\W\d_]+\b", text)) for text in texts) > len(texts)
        length = float(np.mean([len(text) for text in texts] or [0]))
        return not mentions(name, COORDINATE), worded, mentions(name, PARTITION), -sizes[name], length, name

    most = told_apart(kept)
    for name in sorted(kept, key=telling):
        others = [other for other in kept if other != name]
        without = told_apart(others)
        if without == most:
            kept.remove(name)
        elif others and without > 0.98 * most and not mentions(name, PARTITION):
            cell = moment[used], combine([codes[other] for other in others], len(used))[0]
            # A column such as the source may tell a stray repeat apart, and yet divides nothing.
            stray = without > 0.995 * most and sizes[name] > 2
            if (stray and _most_dates_divided(*cell, codes[name]) < LASTING) or _grades(*cell, codes[name]):
                kept.remove(name)
    units = count_distinct((codes[name] for name in kept), len(used))
    return Shape(tuple(kept), _is_keyed(len(used), most, units, count_distinct([moment[used]], len(used))))


def _most_dates_divided(moment: Ints, unit: Ints, label: np.ndarray) -> int:
    """On how many dates at most one unit has rows under several labels. A correction does not recur."""
    cells, examples = combine([moment, unit], len(unit))
    labels = np.bincount(cells[combine([cells, label], len(unit))[1]])
    return int(np.bincount(unit[examples[labels > 1]], minlength=1).max())


def _grades(moment: Ints, unit: Ints, label: np.ndarray) -> bool:
    """Whether a label describes each unit's one row, as the grade of a result does. It changes from date to date,
    and the few second rows have the same label about as often as the next date has."""
    order = np.lexsort((moment, unit))
    same_unit, same_date, same_label = (np.diff(codes[order]) == 0 for codes in (unit, moment, label))
    again, later = same_label[same_unit & same_date], same_label[same_unit & ~same_date]
    return bool(0 < len(again) < 0.05 * len(later) and later.mean() < 0.9 and again.mean() > later.mean() / 4)


def _is_keyed(rows: int, told_apart: int, units: int, moments: int) -> bool:
    """Enough labels tell most sales apart too, but some still share a cell, as chance would have it."""
    if told_apart < KEYED * rows or (units > 1 and 2 * units > rows):
        return False
    filled = told_apart / (units * moments)
    by_chance = rows * filled / 2
    return filled > 0.5 or (by_chance >= 3 and rows - told_apart < by_chance / 4)
