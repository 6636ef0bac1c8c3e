"""Find the column to report on, and how its rows become one number."""

import re
from collections.abc import Collection

import numpy as np

from reportgen.arrays import Floats
from reportgen.config.series import Aggregate
from reportgen.errors import InputError
from reportgen.questions import setting
from reportgen.table.cells import MONTH_NAME, is_missing
from reportgen.table.columns import Column
from reportgen.table.guess import vocabulary
from reportgen.table.guess.vocabulary import is_identifier, is_quantity, mentions, words
from reportgen.table.numbers import split_number, to_float
from reportgen.table.source import Source

EFFORT = frozenset({"samples", "traps", "nights", "trapnights", "collections", "effort", "tested", "hours"})


def guess_value(source: Source, taken: Collection[str], date: Column) -> str | None:
    """The one column that could be the quantity; None for a line list, whose rows are counted."""
    rows = source.preview
    free = [column for name, column in rows.columns.items() if name not in taken and not is_identifier(name)]
    numeric = [column for column in free if _is_numeric(column)]
    repeats = len(date.texts) < len(rows)
    numeric = [column for column in numeric if not _counts_rows(column)] or ([] if repeats else numeric)
    numeric = [column for column in numeric if not _is_unnamed_id(column)] or numeric
    numeric = [column for column in numeric if len(column.texts) > 1 or is_quantity(column.name)] or numeric
    if not numeric:
        _refuse_lost_value(source, free, repeats)
        return None
    best = numeric if len(numeric) == 1 else _total_of_others(numeric) or _outcome_among_weather(numeric)
    people = vocabulary.lists_people(source.names)
    if len(best) == 1 and not (people and repeats and not mentions(best[0].name, vocabulary.AMOUNT)):
        return best[0].name
    options = [setting("series.value", column.name) for column in numeric]
    efforts = [column.name for column in numeric if mentions(column.name, EFFORT | vocabulary.POPULATION)]
    options += [f"to count the rows: {setting('series.aggregate', 'count')}"] * repeats
    hints = f"\nFor a rate, also add {setting('series.per', {'column': efforts[0]})}" if efforts else ""
    if sum(bool(re.fullmatch(MONTH_NAME, column.name.lower())) for column in numeric) >= 6:
        hints += "\nTo follow all the months, reshape the table to one row for each year and month."
    raise InputError(
        f"Which column of {source.title} is the report about? Choose one:\n  " + "\n  ".join(options) + hints
    )


def _is_numeric(column: Column) -> bool:
    texts = [text for text in column.texts[:: max(1, len(column.texts) // 50)] if not is_missing(text)]
    numbers = sum(split_number(text.lstrip("<>≤≥~ ")) is not None for text in texts)
    if is_quantity(column.name) and any(text[0].isdigit() for text in texts):
        return True
    # A few distinct words, such as a unit below the header, can outnumber the numbers of a short column.
    if 0 < 2 * numbers <= len(texts) < 8:
        return 2 * column.test(split_number).sum() > (~column.test(is_missing)).sum()
    return 2 * numbers > len(texts)


def _rough(column: Column) -> Floats:
    parts = map(split_number, column.texts)
    return np.array([to_float(*part[:2], ".") if part else np.nan for part in parts])[column.codes]


def _counts_rows(column: Column) -> bool:
    """Whether a column merely numbers the rows, as `n`, `t` or a nameless one often does."""
    said = words(column.name)
    if (len(column.name) > 1 and said[:1] not in (("column",), ("index",))) or len(column.texts) != len(
        column.codes
    ):
        return False
    values = np.sort(_rough(column))
    return len(values) > 3 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _is_unnamed_id(column: Column) -> bool:
    return column.name.startswith("column ") and all(text.isdigit() or not text for text in column.texts)


def _total_of_others(columns: list[Column]) -> list[Column]:
    """A column called a total that is the sum of the others, or of those that share a word with it."""
    totals = []
    for total in (column for column in columns if "total" in words(column.name)):
        others = [column for column in columns if column is not total]
        akin = [column for column in others if mentions(column.name, frozenset(words(total.name)))]
        sums = (np.nansum([_rough(part) for part in parts], axis=0) for parts in (akin, others) if len(parts) > 1)
        if any(np.isclose(added, np.nan_to_num(_rough(total))).mean() > 0.9 for added in sums):
            totals.append(total)
    return totals


def _outcome_among_weather(columns: list[Column]) -> list[Column]:
    others = [column for column in columns if not mentions(column.name, vocabulary.WEATHER)]
    return others if len(others) == 1 and mentions(others[0].name, vocabulary.OUTCOME) else []


def _refuse_lost_value(source: Source, free: list[Column], repeats: bool) -> None:
    """Counting rows is right for a line list, but not for a table whose numbers are missing or unreadable."""
    for column in free:
        texts = [text for text in column.texts if not is_missing(text)]
        measured = 2 * sum(text[0].isdigit() for text in texts) > len(texts)
        if mentions(column.name, vocabulary.AMOUNT | vocabulary.OUTCOME) or (
            not repeats and (measured or not texts)
        ):
            found = f"such as {min(texts)!r}" if texts else "nothing"
            raise InputError(
                f"{source.title} has no column of numbers: {column.name!r} holds {found}. Choose one:\n"
                f"  {setting('series.value', column.name)}\n"
                f"  to count the rows: {setting('series.aggregate', 'count')}"
            )


def guess_aggregate(name: str, unit: str, values: Floats, gathered: bool) -> Aggregate:
    """Add up what its name calls an amount, and money. Average the rest, or ask. `values` are in time order."""
    known = values[~np.isnan(values)]
    if unit[:1] in ("%", "‰", "°") or "%" in name or mentions(name, vocabulary.LEVEL):
        return "mean"
    amount, counts = mentions(name, vocabulary.AMOUNT), ((known >= 0) & (known == np.rint(known))).all()
    if not gathered:
        return "sum" if amount else "mean"
    steps = np.diff(known)
    if len(known) >= 20 and (steps >= 0).all() and len(np.unique(steps.round(6))) > 3:
        raise _which_aggregate(f"{name!r} never falls, like a running total", max="it is a running total")
    if counts and not (amount or unit or set(words(name)) <= vocabulary.GENERIC):
        raise _which_aggregate(
            f"Each period has several values of {name!r}", mean="they are levels, to be averaged"
        )
    return "sum" if amount or unit or counts else "mean"


def _which_aggregate(found: str, **other: str) -> InputError:
    options = {"sum": "they are amounts, to be added", **other}
    lines = (f"\n  {meaning}: {setting('series.aggregate', how)}" for how, meaning in options.items())
    return InputError(f"{found}. Choose one:{''.join(lines)}")
