"""Months' names in other languages, which become English before a date is read."""

import re
import unicodedata
from collections import Counter
from functools import cache

from reportgen.table.cells import DATE_WORD, MONTHS, bare

LANGUAGES = "de de_AT fr es pt it nl pl ru uk tr sv da nb fi cs hu ro el id ms ca ar"
_WORD = re.compile(r"[^\W\d_]{3,}")
_DAY, _NAME, _YEAR = r"\d\d?(?:er|º)?", r"[^\W\d_]{3,12}", r"(?:1[5-9]|2[01])\d\d"
_WITH_NAME = re.compile(
    rf"(?:[\w-]+,? (?=\d))?(?P<day>{_DAY}\W{{0,2}}(?:de )?)?{_NAME}\W{{0,3}}(?:del? )?(?:{_DAY},? )?"
    rf"(?:{_YEAR}|\d\d)\W*г?\W*|(?:{_YEAR}\W{{0,3}})?{_NAME}\W{{0,3}}|(?P<last>{_YEAR}\W{{0,3}}{_NAME}\W+{_DAY}\W?)"
)
"""The shapes that a month's name has alone or in a date. Only these are worth loading other languages for."""
_INITIALS = "DJFMAMJJASONDJ"
_RUNNING_SEASONS = {_INITIALS[at : at + 3]: month for at, month in enumerate(MONTHS)}
"""Climate indices date a running mean of three months, such as `DJF`, by the middle one."""


def in_english(texts: list[str]) -> list[str]:
    """The texts of one column, whose months are all in one language. Other words are left as they are."""
    texts = _without_refrain(texts)
    shaped = [match for text in texts if (match := _WITH_NAME.fullmatch(text))]
    counts = Counter(word for match in shaped for word in _WORD.findall(match[0]))
    unknown = {word for word in counts if not DATE_WORD.fullmatch(word.lower())}
    # Swedish differs from English in two months of twelve. Fewer strange words are a footnote's.
    if not unknown or len(unknown) > 60 or 13 * sum(counts[word] for word in unknown) < len(texts):
        return texts
    if len(counts) == 1 and not any(match["day"] or match["last"] for match in shaped):
        return texts
    seasons = len(unknown & _RUNNING_SEASONS.keys()) > 8
    english = _RUNNING_SEASONS if seasons else _translate(counts, unknown)
    return [_WORD.sub(lambda word: english.get(word[0], word[0]), text) for text in texts] if english else texts


def _without_refrain(texts: list[str]) -> list[str]:
    """A word beside every month's name, as in `Jan Average`, says nothing of the date."""
    worded = [set(_WORD.findall(text)) for text in texts[:100] if text]
    refrain = {word for word in set.intersection(*worded or [set()]) if not DATE_WORD.fullmatch(word.lower())}
    if not refrain or len({bare(word) for words in worded for word in words} & set(MONTHS)) < 6:
        return texts
    return [_WORD.sub(lambda word: "" if word[0] in refrain else word[0], text).strip() for text in texts]


@cache
def date_part_names() -> dict[str, str]:
    """`vecka` and `settimana` both give `week`."""
    from babel.units import format_unit

    return {
        format_unit(1, f"duration-{part}", locale=language).strip("1\xa0 ").lower(): part
        for language in LANGUAGES.split()
        for part in ("year", "quarter", "month", "week", "day")
    }


def _translate(counts: Counter[str], unknown: set[str]) -> dict[str, str]:
    """By the language that knows most of the words, if it knows most of them."""
    best: dict[str, str] = {}
    for language in LANGUAGES.split():
        names = _names(language)
        found = {word: names[_plain(word)] for word in counts if _plain(word) in names}
        if len(found) > len(best):
            best, chosen = found, names
        if unknown <= best.keys():
            break
    if len(best) >= 9:
        return _with_contractions(best, unknown, chosen)
    return best if 2 * sum(counts[word] for word in best if best[word]) >= counts.total() / 2 else {}


def _with_contractions(found: dict[str, str], unknown: set[str], names: dict[str, str]) -> dict[str, str]:
    """A word such as `Mrz` or `Maerz` is the one month still lacking, if it starts and ends like it."""
    lacking = {(name[0], name[-1]): month for name, month in names.items() if month not in found.values()}
    ends = {word: (_plain(word)[0], _plain(word)[-1]) for word in unknown if len(word) <= 5}
    return {word: lacking[pair] for word, pair in ends.items() if pair in lacking} | found


@cache
def _names(language: str) -> dict[str, str]:
    """The English for each month's name and for each start of it that no other shares. A weekday gives nothing."""
    from babel.dates import get_day_names, get_month_names

    names = {
        _plain(word): MONTHS[number - 1]
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, language).items()
        for word in _WORD.findall(name)[-1:]
    }
    starts = {(name[:length], month) for name, month in names.items() for length in range(3, len(name))}
    shared = Counter(start for start, _ in starts)
    days = _WORD.findall(" ".join(get_day_names("wide", locale=language).values()))
    return (
        {start: month for start, month in starts if shared[start] == 1}
        | dict.fromkeys(map(_plain, days), "")
        | names
    )


def _plain(word: str) -> str:
    """Without case or accents. Upper case comes first, for the Turkish dotless i."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", word.upper().casefold())))
