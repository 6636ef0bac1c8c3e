"""Read a column of numbers as people write them. One decimal mark holds for the whole column."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.errors import InputError
from reportgen.questions import Answer, Question
from reportgen.table.cells import MARK, fold, is_missing
from reportgen.table.columns import Codes, Column, Rows

LARGEST = 1e100
"""Beyond this, sums of squares overflow."""
NINES = [float(f"{'9' * whole}.{'9' * decimals}0") for whole in range(2, 10) for decimals in range(5)]
MOST_TEXTS, RECURRING = 30, 3
_SIGN = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₫₱₦¢%‰]|°[CF]?|USD|EUR|GBP|CHF|CAD|AUD|JPY|SEK|NOK|DKK|PLN|INR|kr\.?|zł|Kč"
_WRITTEN = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{_SIGN})? ?(?P<inner>[-(])?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][-+]?\d+)?)"
    rf" ?(?P<after>{_SIGN})?(?P<close>[-)])?(?:{MARK})?"
)
_PLAIN = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?", re.ASCII)
_THOUSAND = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_WITH_MARK = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}})"
        rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
Evidence = Callable[[str, Bools, Bools], bool]
"""Whether a code means missing, given its text, its rows and the rows with real values."""


@dataclass(frozen=True)
class Numbers:
    values: Floats
    """For each row; NaN where the cell is missing or the row is not in use."""
    unit: str = ""
    decimal: str | None = None
    """The mark, where the column's cells made it matter."""
    replaced: Bools | None = None


@dataclass(frozen=True)
class Hand:
    """What the rest of a file says of how its numbers are written."""

    delimiters: set[str]
    preview: Callable[[], Rows]

    @cached_property
    def writes_commas(self) -> bool:
        """Whether some column holds numbers alone, which cannot be read without a decimal comma."""
        numbers = (
            column
            for column in self.preview().columns.values()
            if any("," in text for text in column.texts)
            and all(is_missing(text) or split_number(text) for text in column.texts)
        )
        return any(_proved_mark(column) == "," for column in numbers)


def split_number(text: str) -> tuple[int, str, str] | None:
    """A cell's sign, digits and unit; None if it is not a number."""
    if _PLAIN.fullmatch(text):
        return (-1, text[1:], "") if text[0] == "-" else (1, text, "")
    text = unicodedata.normalize("NFKC", text).translate({0x2212: "-", 0x2013: "-", 0x2019: "'"})
    match = _WRITTEN.fullmatch(text.lstrip("'"))
    if not match or not any(pattern.fullmatch(match["digits"]) for pattern in _WITH_MARK.values()):
        return None
    marks = "".join(match[part] or "" for part in ("open", "sign", "inner", "close"))
    if marks not in ("", "+", "-", "()"):
        return None
    return -1 if marks in ("-", "()") else 1, match["digits"], match["before"] or match["after"] or ""


def to_float(sign: int, digits: str, mark: str) -> float:
    if digits.isdigit() or (mark == "." and _PLAIN.fullmatch(digits)):
        return sign * float(digits) + 0.0
    if not _WITH_MARK[mark].fullmatch(digits):
        return np.nan
    return sign * float(re.sub(rf"[^\deE+{mark}-]", "", digits).replace(mark, ".")) + 0.0


def read_numbers(
    rows: Rows,
    name: str,
    used: Bools,
    hand: Hand,
    decimal: str | None = None,
    replace: Mapping[str, float | None] | None = None,
    stands_for_nothing: Evidence = lambda *_: False,
) -> Numbers:
    """Parse the rows in use. A cell that is neither a number nor a mark for "missing" stops the run."""
    column, replace = rows[name], replace or {}
    codes = np.flatnonzero(np.bincount(column.codes[used])).tolist()
    stand_ins = _stand_ins(column, codes, replace)
    codes = [code for code in codes if code not in stand_ins and not is_missing(column.texts[code])]
    values = np.full(len(column.texts), np.nan)
    texts, mark, unit = [column.texts[code] for code in codes], decimal, ""
    if decimal != "," and _all_plain(texts):
        values[codes] = np.array(texts, float) + 0.0
    else:
        written = {code: part for code, text in zip(codes, texts, strict=True) if (part := split_number(text))}
        mark, unit = _decimal_mark(rows, column, written, hand, decimal), _one_unit(rows, column, written)
        values[list(written)] = [to_float(sign, digits, mark or ".") for sign, digits, _ in written.values()]
    unread = np.array(codes, int)[~(abs(values[codes]) < LARGEST)]
    if len(unread):
        raise _not_numbers(
            rows, column, used & np.isin(column.codes, unread), values[abs(values) < LARGEST], replace
        )
    values[_missing_codes(rows, column, used, values, replace, stands_for_nothing)] = np.nan
    values[list(stand_ins)] = list(stand_ins.values())
    replaced = used & np.isin(column.codes, list(stand_ins)) if stand_ins else None
    return Numbers(np.where(used, values[column.codes], np.nan), unit, mark, replaced)


def _all_plain(texts: list[str]) -> bool:
    """Whether these are numbers as a program writes them, and not all such as `1.200`, which may be thousands."""
    dotted = (text.lstrip("-") for text in texts if "." in text)
    doubtful = all(map(_THOUSAND.fullmatch, dotted)) and any("." in text for text in texts)
    return not doubtful and all(map(_PLAIN.fullmatch, texts))


def _stand_ins(column: Column, codes: list[int], replace: Mapping[str, float | None]) -> dict[int, float]:
    """The number that `replace` gives each of these codes. `-999` also stands for `-999.0`."""
    given = {fold(text): np.nan if number is None else number for text, number in replace.items()}
    found = {}
    for code in codes if given else ():
        text = fold(column.texts[code])
        key = text if text in given else re.sub(r"[.,]0{1,2}$", "", text)
        if key in given:
            found[code] = given[key]
    return found


def _decimal_mark(
    rows: Rows, column: Column, written: dict[int, tuple[int, str, str]], hand: Hand, given: str | None
) -> str | None:
    """The mark that the cells prove, else the given one. None is the point, where nothing suggests otherwise."""
    marked = {code: digits for code, (_, digits, _) in written.items() if "." in digits or "," in digits}
    commas = any("," in digits for digits in marked.values())
    fits = {mark: sum(bool(_WITH_MARK[mark].fullmatch(digits)) for digits in marked.values()) for mark in ".,"}
    best = max(fits, key=lambda mark: fits[mark])
    if given:
        return best if fits[given] < fits[best] == len(marked) else given
    if not marked or min(fits.values()) < len(marked):
        return best if commas or best == "," else None
    if commas and all(written[code][2] in ("$", "£") for code in marked):
        return "."
    doubted = ";" in hand.delimiters or hand.writes_commas
    if commas and not doubted and hand.delimiters <= {",", ""}:
        return "."
    if not commas and not doubted and not _like_thousands(written, marked, typed=hand.delimiters == {""}):
        return None
    # The rows that a filter leaves out were written by the same hand.
    if proved := _proved_mark(column):
        return proved
    code, digits = next(iter(marked.items()))
    raise Question(
        f"{rows.place(np.argmax(column.codes == code))}: {column.texts[code]!r} in {column.name!r} can be read "
        "two ways.",
        [
            Answer(f"{to_float(1, digits, mark):g}", {"series.decimal": mark})
            for mark in (",." if doubted else ".,")
        ],
    )


def _proved_mark(column: Column) -> str | None:
    digits = [part[1] for part in map(split_number, column.texts[:5000]) if part]
    fitting = [mark for mark in ".," if all(map(_WITH_MARK[mark].fullmatch, digits))]
    return fitting[0] if len(fitting) == 1 else None


def _like_thousands(written: dict[int, tuple[int, str, str]], marked: dict[int, str], typed: bool) -> bool:
    """Whether `1.200` stands among whole numbers such as `950`, which no writer of decimals would leave."""
    whole = [int(digits) for _, digits, _ in written.values() if digits.isdigit() and 0 < float(digits) < 1000]
    padded = any(digits.endswith("0") for digits in marked.values())
    if typed:
        # A workbook's number never ends in a zero after the point, so such a cell is text.
        return padded
    return bool(whole) and (
        padded or max(whole) > 10 * min(to_float(1, digits, ".") for digits in marked.values())
    )


def _not_numbers(
    rows: Rows, column: Column, faulty: Bools, known: Floats, replace: Mapping[str, float | None]
) -> InputError:
    texts = list(column.counts(faulty))
    found = f"The column {column.name!r} holds text that is not a number:\n{rows.examples(column, faulty)}\n"
    if len(texts) > MOST_TEXTS or not len(known):
        return InputError(f"{found}Correct these cells, or name another column with --set series.value=COLUMN")
    near = {text: _beyond_a_limit(text, known) for text in texts}
    answers = [Answer("they are missing", {"series.replace": {**replace, **dict.fromkeys(texts)}})]
    if any(number is not None for number in near.values()):
        answers.insert(0, Answer("they are small or large values", {"series.replace": {**replace, **near}}))
    return Question(
        f"{found}Correct these cells, or say which number each stands for (null means missing).",
        answers,
    )


def _beyond_a_limit(text: str, known: Floats) -> float | None:
    """`<5` and `Low` are readings too. Leaving them out would lose just the lowest ones."""
    if (limit := split_number(text.lstrip("<>≤≥=~ "))) and text[0] in "<>≤≥~":
        number = to_float(*limit[:2], "," if "," in limit[1] and "." not in limit[1] else ".")
        return number / 2 if text[0] in "<≤" and number > 0 else number
    if fold(text) in ("t", "tr", "trace", "nd", "bdl"):
        return 0
    extreme = {"low": np.min, "lo": np.min, "high": np.max, "hi": np.max}.get(fold(text))
    return float(extreme(known)) if extreme and len(known) else None


def _missing_codes(
    rows: Rows, column: Column, used: Bools, values: Floats, replace: Mapping[str, float | None], known: Evidence
) -> Bools:
    """Loggers write -999 and the like for "missing". Far from every other value, that is no measurement."""
    far = _far_codes(values, column.codes[used])
    if not far.any():
        return far
    faulty, real = used & far[column.codes], used & (~far & ~np.isnan(values))[column.codes]
    if not all(known(column.texts[code], faulty, real) for code in np.flatnonzero(far)):
        texts = {column.texts[code]: float(values[code]) for code in np.flatnonzero(far)}
        raise Question(
            f"The column {column.name!r} holds what looks like a code for a missing value:\n"
            f"{rows.examples(column, faulty)}\n",
            [
                Answer("it is missing", {"series.replace": {**replace, **dict.fromkeys(texts)}}),
                Answer("it is a real value", {"series.replace": {**replace, **texts}}),
            ],
        )
    return far


def _far_codes(values: Floats, cells: Codes) -> Bools:
    """Of the distinct values: the usual codes, and any negative whole number that recurs far below the rest."""
    coded = np.isin(abs(values), NINES)
    lowest = np.min(values, where=~coded & ~np.isnan(values), initial=0)
    if lowest < 0 and lowest % 1 == 0 and (values == lowest)[cells].sum() >= RECURRING:
        coded |= values == lowest
    others = np.unique(values[~coded & ~np.isnan(values)]) if coded.any() else values[:0]
    if not len(others):
        return np.zeros(len(values), bool)
    # Beside values that are never negative, -9 stands out as -999 does. A correction of -1 to a count does not.
    step = np.diff(others[:6]).mean() if len(others) > 5 and others[0] >= 0 else np.inf
    floor = min(2 * others[0], 0) - min(5 * step, 20)
    # Unless it is the only correction that there ever is, to counts that pile up at zero.
    lone, none, few = ((values == number)[cells].sum() for number in (-1, 0, 3))
    floor = 0 if others[0] == 0 and lone >= 3 * RECURRING and none > few else floor
    ceiling = np.full(len(values), 10 * abs(others).max())
    # 99.9 again and again among temperatures is nearer, unless it is one more price that ends in nines.
    if len(others) >= MOST_TEXTS and np.mean(np.isclose(others % 1, 0.99)) < 0.1:
        recurs = np.bincount(cells, minlength=len(values)) >= RECURRING
        ceiling[recurs] = min(ceiling[0], max(others[-1] + 2 * np.ptp(others), 3 * others[-1]))
    return coded & np.where(values < 0, values < floor, values > ceiling)


def _one_unit(rows: Rows, column: Column, written: dict[int, tuple[int, str, str]]) -> str:
    units = {unit: code for code, (_, _, unit) in written.items() if unit}
    if len(units) > 1:
        examples = np.zeros(len(rows), bool)
        examples[[np.argmax(column.codes == code) for code in units.values()]] = True
        raise InputError(
            f"The column {column.name!r} mixes units, which cannot be added:\n{rows.examples(column, examples)}\n"
            "Convert them to one unit, or keep one kind of row with series.where."
        )
    return next(iter(units), "")
