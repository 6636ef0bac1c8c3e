"""The spellings of a day, a week, a month, a quarter or a year, each tried on a whole column at once."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from functools import cache

import numpy as np
import pandas as pd
from epiweeks import Week

from reportgen.arrays import Times
from reportgen.calendars import DAY
from reportgen.table.cells import WEEK_WORD, bare
from reportgen.table.period_codes import period_of, read_periods

ISO = "%Y-%m-%d"
WEEK_SYSTEMS = {"iso-week": "week", "mmwr-week": "epiweek", "week52": "week52"}
"""Each way of numbering weeks, and its calendar."""
NAMED_FORMATS = (*WEEK_SYSTEMS, "quarter", "period", "season", "decimal-year", "twelfths", "excel", "unix")
SERIALS = ("excel", "unix")
NAT = np.datetime64("NaT", "s")
LAST_SHORT_YEAR = 2049
"""A two-digit year is read as this year or one of the 99 before it."""

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_CODES = {"%Y": r"\d{4}", "%y": r"\d\d", "%m": r"\d\d?", "%d": r"\d\d?", "%b": "[a-z]{3}", "%j": r"\d{1,3}"}
_FORMATS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%y %m %d"),
    *("%d %b %Y", "%d %b %y", "%b %d %Y", "%b %d %y", "%Y %b %d"),
    *("%b %Y", "%Y %b", "%b %y", "%y %b", "%m %Y", "%Y %m", "%Y"),
    *("%Y%m%d", "%d%m%Y", "%m%d%Y", "%Y%m", "%y%m%d"),
)
LAST_RESORTS = ("%y %m %d", "%y%m%d", "%d%m%Y", "%m%d%Y")
EVIDENT = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %b %y", "%b %d %Y", "%b %d %y", "%Y %b %d")
"""Spellings of a day that leave no doubt about the order."""
_WEEK = re.compile(
    rf"(?P<y>[12]\d{{3}})(?: (?:{WEEK_WORD}) | |(?=\d\d))(?P<n>\d\d?)"
    rf"|(?:{WEEK_WORD}) (?P<n2>\d\d?) (?P<y2>\d{{4}})"
)
_NO_WEEK = re.compile(r"\d\.\d|\d[- ]?[mM]+\d|月|월")


def bare_format(spelling: str) -> str | None:
    """The same for a format; None if it has codes or words that only `strptime` itself can follow."""
    spelling = re.sub(r"%[aA]", "", spelling).replace("%B", "%b").replace("%-", "%").replace("%e", "%d")
    tokens = re.findall(r"(?:%[Yymdj])+|%b|%.|[^\W_]+", spelling)
    known = tokens and all(re.fullmatch(r"(?:%[Yymdjb])+", token) for token in tokens)
    return " ".join(tokens) if known else None


@cache
def _shape(spelling: str) -> re.Pattern[str]:
    """Without separators every field needs all its digits, or `202003` would pass for a day."""
    tokens = (re.sub("%.", lambda code: _CODES[code[0]], token) for token in spelling.split())
    packed = (len(token) > 2 for token in spelling.split())
    return re.compile(
        " ".join(t.replace("?", "") if tight else t for t, tight in zip(tokens, packed, strict=True))
    )


def candidates(texts: list[str]) -> list[str]:
    """The formats that the commonest shape among these texts could have."""
    sample = texts[:: max(1, len(texts) // 40)]
    votes: Counter[str] = Counter()
    for text in sample:
        stripped = bare(text)
        votes.update(spelling for spelling in _FORMATS if _shape(spelling).fullmatch(stripped))
        votes.update(WEEK_SYSTEMS.keys() if _WEEK.fullmatch(stripped) and not _NO_WEEK.search(text) else ())
        votes.update(name for name, read in _READERS.items() if read(text) is not None)
    return [spelling for spelling, count in votes.most_common() if 2 * count >= max(votes.values())]


def with_separators(spelling: str, texts: list[str]) -> str:
    """A bare format as the column writes it, such as `%d/%m/%Y`."""
    shape = None if spelling in NAMED_FORMATS else _shape(spelling)
    example = min((text for text in texts if shape and shape.fullmatch(bare(text))), default="")
    separators = re.findall(r"(?<=\w)[-/., ]+(?=\w)", example)
    if len(separators) != spelling.count(" "):
        return spelling
    return "".join(code + separator for code, separator in zip(spelling.split(), [*separators, ""], strict=True))


def grain(spelling: str) -> str | None:
    """The calendar that a format's dates name, where that is coarser than days."""
    if spelling in NAMED_FORMATS:
        return (WEEK_SYSTEMS | {"quarter": "quarter", "period": "year", "season": "year"}).get(spelling)
    if re.search("%-?[dejUWVxcs]", spelling):
        return None
    return "month" if re.search("%-?[mbB]", spelling) else "year"


def read_iso(texts: list[str]) -> Times:
    shaped = [text if _ISO_DAY.fullmatch(text) else "NaT" for text in texts]
    with suppress(ValueError):
        return np.array(shaped, "datetime64[s]")
    return strptime(shaped, ISO)


def read_early_years(texts: list[str]) -> Times:
    """Years of three digits, which only the longer ones beside them show to be years."""
    return np.array(
        [f"0{text}" if re.fullmatch("[1-9][0-9]{2}", text) else "NaT" for text in texts], "datetime64[s]"
    )


def strptime(texts: list[str], spelling: str) -> Times:
    # pandas would read the words `now` and `today` from the clock.
    texts = [text if text not in ("now", "today") else "" for text in texts]
    times = pd.to_datetime(texts, format=spelling, errors="coerce").tz_localize(None)
    if "%y" in spelling:
        # A record that has both 49 and 50 runs through 1950, and has no hole of a century.
        years, last = set(times.year), LAST_SHORT_YEAR
        if {last, last + 1} <= years:
            last = next((year for year in range(2029, 1999, -1) if year not in years), 2029)
        times = times.where(~(times.year > last), times - pd.DateOffset(years=100))
    return times.to_numpy().astype("datetime64[s]")


def read_days(texts: list[str], spelling: str) -> Times:
    """Each text's time; NaT where it does not fit. A week is dated by its fourth day, which fixes its year."""
    if spelling in WEEK_SYSTEMS:
        return np.array([_week(text, spelling) for text in texts], "datetime64[s]")
    if spelling == "period":
        return read_periods(texts)[0]
    if spelling == "twelfths":
        return (read_days(texts, "decimal-year").astype("datetime64[M]") - np.timedelta64(1, "M")).astype(
            "datetime64[s]"
        )
    if spelling in _READERS:
        return np.array([_READERS[spelling](text) for text in texts], "datetime64[s]")
    times, words = np.full(len(texts), NAT), list(map(bare, texts))
    for one in _kin(spelling):
        shape = _shape(one)
        if fitting := [at for at in np.flatnonzero(np.isnat(times)) if shape.fullmatch(words[at])]:
            times[fitting] = strptime([words[at] for at in fitting], one)
    return times


def _kin(spelling: str) -> tuple[str, ...]:
    """A spelling of days and those that cannot contradict it, since exports differ from one week to the next."""
    if spelling[:-1] in ("%d %m %", "%m %d %"):
        return spelling, spelling[:-1] + spelling[-1].swapcase(), *EVIDENT
    return (spelling, *EVIDENT) if spelling in EVIDENT else (spelling,)


def _week(text: str, system: str) -> date | None:
    if match := _WEEK.fullmatch(bare(text)):
        year, week = int(match["y"] or match["y2"]), int(match["n"] or match["n2"])
        with suppress(ValueError, OverflowError):
            if system != "week52":
                return Week(year, week, "iso" if system == "iso-week" else "cdc").startdate() + timedelta(3)
            return date(year, 1, 4) + timedelta(weeks=week - 1) if 1 <= week <= 52 else None
    return None


def last_days_of_weeks_53(texts: list[str]) -> Times:
    """Where weeks restart on 1 January, the 53rd is the year's last day or two. NaT for any other text."""
    found = (_WEEK.fullmatch(bare(text)) for text in texts)
    years = (match["y"] or match["y2"] if match and "53" in (match["n"], match["n2"]) else "" for match in found)
    return np.array([f"{year}-12-31" if year else "NaT" for year in years], "datetime64[s]")


def _quarter(text: str) -> np.datetime64 | None:
    """Also without a letter, as in `20241` or `202401`."""
    period = period_of(re.sub(r"^((?:19|20)\d\d)0?([1-4])$", r"\1Q\2", text))
    return np.datetime64(period[0], "M") if period and period[1] == 3 else None


def _season(text: str) -> str | None:
    """`2019/20` and `2019-2020` are dated by the year in which they begin."""
    match = re.fullmatch(r"(?:FY ?)?([0-9]{4}) ?[-/–] ?(?:\d\d)?(\d\d)[ *]*", text)
    return match[1] if match and (int(match[1]) + 1) % 100 == int(match[2]) else None


def _decimal_year(text: str) -> np.datetime64 | None:
    """R writes February 1959 as 1959.083, a little short of a twelfth, so twelfths are read as months."""
    if not re.fullmatch(r"[12][0-9]{3}(\.[0-9]+)?", text):
        return None
    months = (float(text) - 1970) * 12
    if abs(months - round(months)) < 0.05:
        return np.datetime64(round(months), "M")
    year = np.datetime64(text[:4], "Y")
    return year + (float(text) % 1 * ((year + 1).astype("datetime64[D]") - year))


def _excel(text: str) -> np.datetime64 | None:
    if not re.fullmatch(r"[1-7][0-9]{4}([.,][0-9]+)?", text):
        return None
    return np.datetime64("1899-12-30", "s") + np.timedelta64(round(float(text.replace(",", ".")) * DAY), "s")


def _unix(text: str) -> np.datetime64 | None:
    """Seconds or milliseconds, from 1979 on."""
    match = re.fullmatch(r"([12][0-9]{9}|[3-9][0-9]{8})(?:[0-9]{3}|\.\d+)?", text)
    return np.datetime64(int(match[1]), "s") if match else None


_READERS: dict[str, Callable[[str], object]] = {
    "quarter": _quarter,
    "season": _season,
    "decimal-year": _decimal_year,
    "excel": _excel,
    "unix": _unix,
}
