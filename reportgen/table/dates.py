"""Read a column of dates: one format for the whole column, and the local time as it is written."""

import re
from dataclasses import dataclass, replace
from itertools import product, takewhile

import numpy as np

from reportgen.arrays import Floats, Ints, Times
from reportgen.calendars import MONTHS
from reportgen.errors import InputError
from reportgen.questions import Answer, Question
from reportgen.table import spellings
from reportgen.table.cells import QUARTER_WORD
from reportgen.table.centuries import with_centuries_carried
from reportgen.table.clocks import Split, split_clock
from reportgen.table.columns import Codes, Column
from reportgen.table.guess.vocabulary import DATE_PARTS, mentions
from reportgen.table.month_names import in_english
from reportgen.table.period_codes import in_plain_codes, read_periods
from reportgen.table.spacing import evenness
from reportgen.table.spellings import ISO, LAST_RESORTS, NAMED_FORMATS, NAT, WEEK_SYSTEMS

_ISO_NAMES = (ISO, "iso", "ISO", "ISO8601")
_A_YEAR = np.timedelta64(365, "D")
EVEN = 0.75
"""The share of its periods that a reading must fill to count as regularly spaced."""


@dataclass(frozen=True)
class Dates:
    times: Times
    """For each row; NaT where the cell is not a date."""
    format: str
    offsets: Ints | None = None
    """Each row's seconds ahead of UTC, where the column has more than one offset."""
    ends: Times | None = None
    """Each row's exclusive end, where the column mixes years, quarters and months. `times` are then starts."""

    @property
    def grain(self) -> str | None:
        """The finest calendar that the dates name, where that is coarser than days."""
        if self.ends is None:
            return spellings.grain(self.format)
        lengths = self.ends.astype("datetime64[M]") - self.times.astype("datetime64[M]")
        shortest = lengths[~np.isnat(lengths)].astype(int).min(initial=12)
        return next(every for every, months in MONTHS.items() if months >= shortest)

    def take(self, rows: Ints | Codes) -> "Dates":
        offsets, ends = (None if each is None else each[rows] for each in (self.offsets, self.ends))
        return Dates(self.times[rows], self.format, offsets, ends)  # type: ignore[arg-type]


def read_dates(column: Column, given: str | None, every: str | None, key: str = "series.date_format") -> Dates:
    """Parse a column by the given format, or by the only one that fits. ISO dates are read as such beside it."""
    split = split_clock(without_affixes(column.texts), packed=given != "unix")
    texts = _standard(split)
    day_before_month = (given or "").startswith("%Y-%d")
    days = np.full(len(texts), NAT) if day_before_month else spellings.read_iso(texts)
    rest = np.flatnonzero(np.isnat(days))
    others = [texts[at] for at in rest]
    spelling = given or _choose_format(others, days, column.name, every, key)
    own = spelling if spelling in NAMED_FORMATS else _day_format(spelling)
    if own and others:
        days[rest] = spellings.read_days(others, own)
        _refuse_half_converted(column.name, np.delete(days, rest), days[rest], own)
    if own == "%Y":
        days = np.where(np.isnat(days), spellings.read_early_years(texts), days)
    if given == "week52":
        days = np.where(np.isnat(days), spellings.last_days_of_weeks_53(texts), days)
    days, ends = _with_other_periods(texts, days, own)
    times = np.where(split.seconds < 0, NAT, days[split.day] + split.seconds.astype("timedelta64[s]"))
    if given and given not in (*NAMED_FORMATS, *_ISO_NAMES) and np.isnat(times).any():
        unread = np.flatnonzero(np.isnat(times))
        times[unread] = _follow_exactly([column.texts[at] for at in unread], given, key)
    spelling = ISO if spelling in _ISO_NAMES else spelling
    dates = Dates(times, spelling, split.offsets, None if ends is None else ends[split.day]).take(column.codes)
    return replace(dates, times=with_centuries_carried(column, dates.times))


def _standard(split: Split) -> list[str]:
    return in_plain_codes(in_english(split.days))


def _with_other_periods(texts: list[str], days: Times, spelling: str | None) -> tuple[Times, Times | None]:
    """Among months, quarters or years, the other two are read as well. Gives the ends if there are any."""
    if not spelling or spelling == "season" or spellings.grain(spelling) not in MONTHS:
        return days, None
    if spelling != "period" and not np.isnat(days).any():
        return days, None
    starts, lengths = read_periods(texts)
    own = MONTHS[str(spellings.grain(spelling))]
    lengths = np.where(np.isnat(days) | (lengths > 0), lengths, own)
    days = np.where(np.isnat(days), starts, days)
    if np.isin(lengths, (0, own)).all():
        return days, None
    return days, (days.astype("datetime64[M]") + lengths.astype("timedelta64[M]")).astype("datetime64[s]")


@dataclass(frozen=True)
class Glance:
    """Texts read by the likeliest format without a question, to see whether they are dates and how fine."""

    times: Times
    format: str

    @property
    def found(self) -> int:
        return int((~np.isnat(self.times)).sum())

    @property
    def fineness(self) -> int:
        """Days (3), weeks (2), months or quarters (1), or years (0)."""
        return {None: 3, "year": 0, "month": 1, "quarter": 1}.get(spellings.grain(self.format), 2)


def glance(texts: list[str], name: str = "") -> Glance:
    split = split_clock(texts)
    days, spelling = spellings.read_iso(split.days), ISO
    if 2 * np.isnat(days).sum() > len(days):
        standard = _standard(split)
        for spelling, times in list(_likeliest(best_readings(standard), name).items())[:1]:
            days = _with_other_periods(standard, np.where(np.isnat(days), times, days), spelling)[0]
    times = days[split.day] + split.seconds.astype("timedelta64[s]")
    return Glance(times if _plausible(times) else np.full(len(times), NAT), spelling)


def without_affixes(texts: list[str]) -> list[str]:
    """Words that all the cells share, as in `KALW-200001`, are no part of a date that cannot be read with them."""
    some = [text for text in texts[:: max(1, len(texts) // 60)] if any(map(str.isdigit, text))]
    start, end = _shared_start(some), _shared_start([text[::-1] for text in some])[::-1]
    if len(some) < 3 or not any(map(str.isalpha, start + end)) or 2 * glance(some).found >= len(some):
        return texts
    prefixes = [start[: found.end()] for found in re.finditer(r"\D+", start)]
    suffixes = [end[found.start() :] for found in re.finditer(r"\D+", end)]
    for prefix, suffix in product(["", *prefixes[:3]], ["", *suffixes[::-1][:3]]):
        rest = [text.removeprefix(prefix).removesuffix(suffix) for text in some]
        # Beside a small number, as in `Vko 3/2024`, a word says what that number counts.
        counts = (prefix and re.match(r"\d\d?\b", rest[0])) or (suffix and re.search(r"\b\d\d?$", rest[0]))
        if (seen := glance(rest)).found > 0.9 * len(rest) and (seen.fineness == 3 or not counts):
            return [text.removeprefix(prefix).removesuffix(suffix) for text in texts]
    return texts


def _shared_start(texts: list[str]) -> str:
    return "".join(same[0] for same in takewhile(lambda cut: len(set(cut)) == 1, zip(*texts, strict=False)))


def _day_format(spelling: str) -> str | None:
    day = re.split(r"T?%-?[HI]", ISO if spelling in _ISO_NAMES else spelling)[0]
    codes = re.findall("%.", day)
    return spellings.bare_format(day) if len(set(codes)) == len(codes) else None


def _follow_exactly(texts: list[str], spelling: str, key: str) -> Times:
    try:
        if not re.search("%[YyGxc]", spelling):
            raise ValueError
        return spellings.strptime(texts, spelling)
    except (ValueError, re.error):
        raise InputError(
            f"{key} is {spelling!r}, which cannot be followed. Use strptime codes that include the year, "
            f"such as %d/%m/%Y, or one of {', '.join(NAMED_FORMATS)}."
        ) from None


def best_readings(texts: list[str]) -> dict[str, Times]:
    """The formats that fit the most texts, with the times that each gives."""
    readings = {spelling: spellings.read_days(texts, spelling) for spelling in spellings.candidates(texts)}
    fits = {spelling: int((~np.isnat(times)).sum()) for spelling, times in readings.items()}
    most = max(fits.values(), default=0)
    best = {spelling: times for spelling, times in readings.items() if most and fits[spelling] == most}
    if not best:
        periods = read_periods(texts)[0]
        return {"period": periods} if 2 * np.isnat(periods).sum() < len(texts) else {}
    return _months_and_13(texts, readings, best) or _with_minority(texts, best)


def _months_and_13(texts: list[str], readings: dict[str, Times], best: dict[str, Times]) -> dict[str, Times]:
    """Numbers that reach 13 in several years and never pass it are months, and not weeks."""
    monthly = next((spelling for spelling in ("%Y %m", "%Y%m") if spelling in readings), None)
    weekly = next((times for spelling, times in best.items() if spelling in WEEK_SYSTEMS), None)
    if monthly is None or weekly is None or monthly in best:
        return {}
    others = [
        text for text, odd in zip(texts, np.isnat(readings[monthly]) & ~np.isnat(weekly), strict=True) if odd
    ]
    long = np.ptp(weekly[~np.isnat(weekly)]) > _A_YEAR
    return (
        {monthly: readings[monthly]}
        if long and (len(others) < 2 or all("13" in text[4:] for text in others))
        else {}
    )


def _with_minority(texts: list[str], best: dict[str, Times]) -> dict[str, Times]:
    """Where most days are written as `3 June`, a few such as `3/6` still need an order."""
    spelling, times = next(iter(best.items()))
    unread = [text for text, lost in zip(texts, np.isnat(times), strict=True) if lost]
    orders = [one for one in spellings.candidates(unread) if one[:5] in ("%d %m", "%m %d")]
    if not orders or spelling not in spellings.EVIDENT:
        return best
    readings = {one: spellings.read_days(texts, one) for one in orders}
    fewest = min(np.isnat(times).sum() for times in readings.values())
    return {one: times for one, times in readings.items() if np.isnat(times).sum() == fewest}


def _choose_format(texts: list[str], iso: Times, name: str, every: str | None, key: str) -> str:
    texts = [text for text in texts if any(map(str.isdigit, text))]
    readings, iso = best_readings(texts), iso[~np.isnat(iso)]
    if len(iso):
        # Among ISO days, a lone `2024` is a slip or a subtotal, and not another format.
        readings = {spelling: times for spelling, times in readings.items() if spelling.count("%") == 3}
    if {"quarter", "%Y%m"} <= readings.keys() and len(texts) > 4 and not _names_quarters(name):
        raise Question(
            f"In every year, the dates in {name!r} end in 01 to 04.",
            [Answer("they are quarters", {key: "quarter"}), Answer("they are January to April", {key: "%Y%m"})],
        )
    readings = _likeliest(readings, name)
    if not readings:
        return ISO
    first = next(iter(readings))
    if first in WEEK_SYSTEMS:
        return _week_system(readings, name, every)
    differing = {times.tobytes(): spelling for spelling, times in reversed(readings.items())}.values()
    readings = {spelling: times for spelling, times in readings.items() if spelling in differing}
    if len(readings) > 1:
        filled = {spelling: evenness(np.r_[times, iso]) for spelling, times in readings.items()}
        best_usual = max((share for spelling, share in filled.items() if spelling not in LAST_RESORTS), default=0)
        # A rare order is a candidate only where it fills its calendar better than any usual one.
        even = [
            s for s, share in filled.items() if share >= EVEN and (s not in LAST_RESORTS or share > best_usual)
        ]
        even = even or _unless_far_apart(readings)
        if len(even) != 1:
            raise _ambiguous(readings, even, texts, name, key)
        first = even[0]
    if first == "decimal-year":
        _refuse_february_to_january(readings[first], name, key)
    if first in ("%b %y", "%y %b"):
        _refuse_days_without_a_year(texts, first, name, key)
    return spellings.with_separators(first, texts)


def _unless_far_apart(readings: dict[str, Times]) -> list[str]:
    """The one usual order, if the rare ones read days as years and so scatter a record over decades."""
    usual = [spelling for spelling in readings if spelling not in LAST_RESORTS]
    spans = {spelling: np.ptp(times[~np.isnat(times)].view(np.int64)) for spelling, times in readings.items()}
    if len(usual) != 1 or len(readings[usual[0]]) < 12:
        return []
    return usual * all(span > 3 * spans[usual[0]] for spelling, span in spans.items() if spelling not in usual)


def _refuse_days_without_a_year(texts: list[str], spelling: str, name: str, key: str) -> None:
    """`Jul 01` and `01-Jul` may be days. Months of several years, read so, would turn back each January."""
    days = spellings.read_days([f"{text} 2000" for text in texts], spelling.replace("%y", "%d") + " %Y")
    # A spreadsheet writes days as `01-Jul` and months as `Jul-01`.
    few = spelling == "%b %y" and len(np.unique(days - days.astype("datetime64[M]"))) < 4
    if few or np.isnat(days).mean() > 0.5 or any(re.search(r"\b(00|3[2-9]|[4-9]\d)\b", text) for text in texts):
        return
    if turns(days) <= turns(spellings.read_days(texts, spelling)):
        raise Question(
            f"The dates in {name!r} ({', '.join(texts[:3])}) may be days without a year. If so, add it to them.",
            [Answer("they are months of different years", {key: spellings.with_separators(spelling, texts)})],
        )


def turns(times: Times | Floats) -> int:
    """How many steps go against the usual direction."""
    steps = np.diff(times[~np.isnan(times)].astype(np.int64))
    return int(min(np.sum(steps < 0), np.sum(steps > 0)))


def _refuse_february_to_january(times: Times, name: str, key: str) -> None:
    """Whole years that run from 2005.083 to 2019 were more likely written as the year and month / 12."""
    months = np.unique(times[~np.isnat(times)].astype("datetime64[M]").view(np.int64))
    if len(months) == np.ptp(months) + 1 and (months[0] % 12, months[-1] % 12) == (1, 0):
        raise Question(
            f"The dates in {name!r} run from a twelfth past one year to another whole year.",
            [
                Answer("a whole number is the December before", {key: "twelfths"}),
                Answer("a whole number is January", {key: "decimal-year"}),
            ],
        )


def _likeliest(readings: dict[str, Times], name: str) -> dict[str, Times]:
    """Of formats that fit equally, drop those that nobody means when a commoner one fits."""
    weeks = {spelling: times for spelling, times in readings.items() if spelling in WEEK_SYSTEMS}
    # `160422` fits a week of 1604 too, but then the years are a century apart.
    if weeks and "%y%m%d" in readings and evenness(readings["%y%m%d"]) > 2 * max(map(evenness, weeks.values())):
        return {"%y%m%d": readings["%y%m%d"]}
    if weeks and mentions(name, DATE_PARTS["week"] | {"yearweek"}):
        return weeks
    if "season" in readings and len(readings["season"]) > 1:
        return {"season": readings["season"]}
    if "quarter" in readings and (len(readings["quarter"]) > 4 or _names_quarters(name)):
        return {"quarter": readings["quarter"]}
    for spelling in ("%Y", "%Y%m", "%Y %m", "%Y%m%d"):
        if spelling in readings and _plausible(readings[spelling]):
            return {spelling: readings[spelling]}
    return weeks or readings


def _names_quarters(name: str) -> bool:
    return mentions(name, frozenset(QUARTER_WORD.split("|")) - {"k", "t"})


def _plausible(times: Times) -> bool:
    years = times[~np.isnat(times)].astype("datetime64[Y]").astype(int) + 1970
    return bool(len(years) and 1000 <= np.median(years) <= 2200)


def _week_system(readings: dict[str, Times], name: str, every: str | None) -> str:
    """The config's calendar, else the one that the name gives, else one that invents no missing week 53."""
    for system, calendar in WEEK_SYSTEMS.items():
        if calendar == every:
            return system
    # The Americas' `semana epidemiológica` begins on Sunday too.
    american = re.search("(?i)epidemiol[oó]gicas?(?![a-z])|semana epi", name)
    if (
        american or mentions(name, frozenset({"mmwr", "epi", "epiweek", "mmwrweek", "cdc"}))
    ) and "mmwr-week" in readings:
        return "mmwr-week"
    if mentions(name, frozenset({"iso", "isoweek"})) and "iso-week" in readings:
        return "iso-week"
    return max(readings, key=lambda system: evenness(readings[system], WEEK_SYSTEMS[system]))


def _ambiguous(readings: dict[str, Times], even: list[str], texts: list[str], name: str, key: str) -> Question:
    usual = {
        spelling: times for spelling, times in readings.items() if spelling not in LAST_RESORTS or spelling in even
    }
    readings = usual if len(usual) > 1 else readings
    first, second = list(readings.values())[:2]
    # Dates such as 1/1 would make the answers look alike.
    shown = np.flatnonzero(~np.isnat(first) & (first != second))[:3]
    answers = [
        Answer(
            ", ".join(f"{day.day} {day:%B %Y}" for day in times[shown].tolist() if day),
            {key: spellings.with_separators(spelling, texts)},
        )
        for spelling, times in readings.items()
    ]
    written = ", ".join(texts[at] for at in shown)
    return Question(f"The dates in {name!r} ({written}) can be read in more than one order.", answers)


def _refuse_half_converted(name: str, iso: Times, others: Times, spelling: str) -> None:
    """A spreadsheet that expects the other order converts days 1 to 12, swapped, and leaves the rest as text."""
    others = others[~np.isnat(others)]
    if len(iso) < 2 or len(others) < 2 or spelling[:5] not in ("%d %m", "%m %d"):
        return
    early, late = ((times - times.astype("datetime64[M]")) < np.timedelta64(12, "D") for times in (iso, others))
    months = iso.astype("datetime64[M]")
    swapped = iso.astype("datetime64[Y]") + (iso - months).astype("timedelta64[D]").astype(int).astype(
        "timedelta64[M]"
    )
    # Two weekly exports may also fall on either side of the 12th, but swapping would scatter those.
    scattered = np.ptp(np.r_[swapped.astype(others.dtype), others]) > 2 * np.ptp(np.r_[iso, others])
    if early.all() and not late.any() and not scattered:
        raise InputError(
            f"In {name!r}, days 1 to 12 are written one way and later days another. A spreadsheet has probably "
            "swapped the day and month of the first kind. Export the original data again, with the dates as text."
        )
