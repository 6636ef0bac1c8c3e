"""Choose rows by their labels: `where`, `exclude` and `sampled`."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

import numpy as np

from reportgen.arrays import Bools
from reportgen.errors import InputError, suggest
from reportgen.questions import Answer, Question
from reportgen.table.cells import fold, is_missing, is_words, name_key
from reportgen.table.columns import Column, Rows
from reportgen.table.guess.roles import SCALE, Roles

_POWERS = {"3": "thousand", "6": "million", "9": "billion", "12": "trillion"}


def _comparable(text: str) -> str:
    """`2020.0` equals `2020`, but `007` is not `7`."""
    text = fold(text)
    return text.rstrip("0").removesuffix(".") if re.fullmatch(r"-?\d+\.\d+", text) else text


def holding(column: Column, values: Iterable[str]) -> Bools:
    """The rows that hold one of these values, in any letter case."""
    wanted = set(map(_comparable, values))
    return column.test(lambda text: _comparable(text) in wanted)


def excluded(column: Column, values: tuple[str, ...]) -> Bools:
    """A week may have no failed trap to leave out, so a value need not occur. A near miss is a slip, though."""
    listed = set(map(_comparable, values))
    known = [text for text in column.texts[:5000] if _comparable(text) not in listed]
    for value in filter(is_words, unmatched(column, values)):
        if near := get_close_matches(fold(value), map(fold, known), 1, 0.88):
            raise InputError(
                f"series.exclude: no row has {describe(column.name, (value,))}. Did you mean {near[0]!r}?"
            )
    return holding(column, values)


def respelt(column: Column, spellings: Mapping[str, str]) -> Column:
    others = {_comparable(old): new for old, new in spellings.items()}
    return Column.of(column.name, column.codes, [others.get(_comparable(text), text) for text in column.texts])


def matching(column: Column, values: tuple[str, ...], key: str) -> Bools:
    """The rows that hold one of these values. Finding none is an error."""
    found = holding(column, values)
    if not found.any():
        known = [text for text in column.counts() if text and text != "BLANK"]
        near = "".join(near_names(value, known) for value in values[:3])
        listed = ", ".join(known[:15]) + f" and {len(known) - 15:,} more" * (len(known) > 15)
        raise InputError(
            f"{key}: no row has {describe(column.name, values)}.{near} The column holds: {listed or 'nothing'}."
        )
    return found


def near_names(value: str, known: list[str]) -> str:
    """Names that contain the value come first: `Aedes vexans` is often stored as `Aedes vexans sensu lato`."""
    longer = sorted(
        name for name in known if fold(value) and (fold(value) in fold(name) or fold(name) in fold(value).split())
    )
    if longer:
        return f" Did you mean {' or '.join(map(repr, longer[:4]))}?"
    return suggest(value, known[:5000], most=3)


def unmatched(column: Column, values: tuple[str, ...]) -> tuple[str, ...]:
    known = set(map(_comparable, column.texts))
    return tuple(value for value in values if _comparable(value) not in known)


def describe(name: str, values: tuple[str, ...]) -> str:
    return f"{name} = {' or '.join(values)}"


def one_unit(rows: Rows, roles: Roles, used: np.ndarray) -> str:
    """The unit that a column states for these rows. Different units are never added."""
    stated = scale = ""
    for name in roles.units:
        counts = rows[name].folded.counts(used)
        rescaled = name_key(name) == "value_transform"
        units = {text: count for text, count in counts.items() if not is_missing(text)}
        scales = name_key(name) in SCALE
        if not any(scales or text[:1].isalpha() or text[:1] in "$€£%°" for text in units):
            continue
        kinds = {re.sub(r"s?\.?$", "", fold(text)) for text in units}
        if len(kinds) + (rescaled and len(units) < len(counts)) > 1:
            raise Question(
                f"The column {name!r} holds different units, which cannot be added.",
                [
                    Answer(f"only {text or 'no unit'} ({count:,} rows)", {f"series.where.{name}": text})
                    for text, count in list(counts.items())[:10]
                ],
            )
        if scales:
            scale = _scale_word(min(kinds))
        elif not rescaled:
            stated = stated or next(iter(units))
    return stated if scale in stated.lower() else f"{scale} {stated}".strip()


def _scale_word(scale: str) -> str:
    """`6` and `millions` both give `million`."""
    if scale in ("0", "unit"):
        return ""
    return _POWERS.get(scale, f"× 10^{scale}" if scale.lstrip("-").isdigit() else scale)
