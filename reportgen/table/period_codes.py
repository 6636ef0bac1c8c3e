"""Years, half-years, quarters and months as statistical offices write them, often all in one column."""

import re
from contextlib import suppress

import numpy as np

from reportgen.arrays import Ints, Times
from reportgen.table.cells import HALF_WORD, MONTHS, QUARTER_WORD, YEAR_WORD, bare

_ROMAN = ("i", "ii", "iii", "iv")
_CODE = re.compile(r"(?i)(\d{4})\W?(kw|s)0?(\d\d?)\W*")
_YEAR_AND_REST = re.compile(r"(?P<year>[12]\d{3})(?: (?P<after>.*))?|(?P<before>.*) (?P<last>[12]\d{3})")
_PART = re.compile(
    rf"(?:(?P<half>{HALF_WORD})|{QUARTER_WORD}) (?P<number>\d\d?)"
    rf"|(?P<ordinal>[1-4]|iv|i+) (?:(?P<half2>{HALF_WORD})|{QUARTER_WORD})|(?P<roman>iv|i+)"
)
_MONTH_TO_MONTH = re.compile("({0})(?: to)? ({0})".format("|".join(MONTHS)))
_ROLLING = re.compile(_MONTH_TO_MONTH.pattern + r" (\d{4})")
_SHORT_QUARTER = re.compile(r"(q [1-4]|[1-4] q) (\d\d)")


def in_plain_codes(texts: list[str]) -> list[str]:
    """Rewrite the periods whose meaning only their whole column shows."""
    return _by_middle_months(_with_october(_without_double_meanings(texts)))


def _without_double_meanings(texts: list[str]) -> list[str]:
    """`KW01` is a Dutch quarter or a German week, and `S01` a half-year or a French week.

    They are the longer period if their numbers stay that low over several years, or beside other periods.
    """
    found = {text: match for text in texts if len(text) < 12 and (match := _CODE.fullmatch(text))}
    if not found:
        return texts
    highest, years = max(int(match[3]) for match in found.values()), {match[1] for match in found.values()}
    company = len(years) > 1 or any(re.match(r"(?i)\d{4}\W?(m|jj)", text) for text in texts)
    letters = {"kw": "Q", "s": "H"} if highest <= 4 and company else {"kw": "W", "s": "W"}
    plain = {text: f"{match[1]} {letters[match[2].lower()]}{match[3]}" for text, match in found.items()}
    return [plain.get(text, text) for text in texts]


def _with_october(texts: list[str]) -> list[str]:
    """Where months are the numbers 1871.01 to 1871.12, October has lost its last zero."""
    fractions = {text[5:] for text in texts if text[4:5] == "." and text[:4].isdigit()}
    if "09" not in fractions or not fractions <= {"1", *(f"{month:02}" for month in range(1, 13))}:
        return texts
    return [text + "0" * (text[4:] == ".1") for text in texts]


def _by_middle_months(texts: list[str]) -> list[str]:
    """Rolling quarters, `Jan-Mar 2020`, `Feb-Apr 2020` and on, are monthly. The year is the last month's."""
    found = {text: match for text in texts if text[:1].isalpha() and (match := _ROLLING.fullmatch(bare(text)))}
    spans = {(MONTHS.index(match[1]), MONTHS.index(match[2])) for match in found.values()}
    if len(spans) <= 4 or any((last - first) % 12 != 2 for first, last in spans):
        return texts
    middle = {
        text: np.datetime64(match[3], "M") + np.timedelta64(MONTHS.index(match[2]) - 1, "M")
        for text, match in found.items()
    }
    return [str(middle.get(text, text)) for text in texts]


def period_of(text: str) -> tuple[int, int] | None:
    """A period's first month, counted from January 1970, and its length in months."""
    words = bare(text)
    if short := _SHORT_QUARTER.fullmatch(words):
        words = f"{short[1]} {(int(short[2]) + 50) % 100 + 1950}"
    match = _YEAR_AND_REST.fullmatch(re.sub(r"^(\d{4})(\d\d)$", r"\1 \2", words))
    if not match or re.search(r"\d\.\d{3}", text):
        return None
    within = _within_year(match["after"] or match["before"] or "")
    return within and (12 * (int(match["year"] or match["last"]) - 1970) + within[0], within[1])


def _within_year(words: str) -> tuple[int, int] | None:
    if not words or re.fullmatch(rf"(?:{YEAR_WORD})(?: 0[01])?", words):
        return 0, 12
    if words in MONTHS:
        return MONTHS.index(words), 1
    if ends := _MONTH_TO_MONTH.fullmatch(words):
        first, length = MONTHS.index(ends[1]), MONTHS.index(ends[2]) - MONTHS.index(ends[1]) + 1
        return (first, length) if length in (3, 6, 12) and not first % length else None
    if part := _PART.fullmatch(words):
        words = part["number"] or part["ordinal"] or part["roman"]
    length = 1 if not part else 6 if part["half"] or part["half2"] else 3
    with suppress(ValueError):
        first = length * (_ROMAN.index(words) if words in _ROMAN else int(words) - 1)
        # One past the last, as in M13, Q05 and S03, is the code for the whole year.
        return (first, length) if 0 <= first < 12 else (0, 12) if first == 12 else None
    return None


def read_periods(texts: list[str]) -> tuple[Times, Ints]:
    """Each text's start and its length in months; NaT and 0 where it names no period."""
    first, length = np.array([period_of(text) or (0, 0) for text in texts], np.int64).reshape(-1, 2).T
    years = np.flatnonzero(length == 12)
    if len(years) == 1 and not re.search(r"\d\W*[^\W\d]", texts[years[0]]):
        # A lone `2024` or `2024-13` is a slip, unless the other periods fill that year.
        length[years] *= length[first // 12 == first[years] // 12].sum() >= 24
    starts = first.astype("datetime64[M]").astype("datetime64[s]")
    return np.where(length > 0, starts, np.datetime64("NaT", "s")), length
