"""Read a column of dates: one format for the whole column, and the local time as it is written."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Ints, Times
from reportgen.errors import InputError
from reportgen.questions import setting
from reportgen.table import spellings
from reportgen.table.columns import Column
from reportgen.table.guess.vocabulary import DATE_PARTS, mentions
from reportgen.table.spacing import evenness
from reportgen.table.spellings import ISO, LAST_RESORTS, NAMED_FORMATS, NAT, WEEK_SYSTEMS

_DAY_AND_CLOCK = (
    r"(?i)^\[?(?P<day>.*?)(?:(?:T|,? +(?:at )?)(?P<clock>\d{1,2}:\d\d(?::\d\d)?)(?:[.,]\d+)?"
    r" ?(?P<half>[ap]\.?m\.?)? ?(?:Z|[A-Z]{3,4})? ?(?P<offset>[+-]\d\d(?::?\d\d)?)?)?\]?$"
)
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
        return spellings.grain(self.format)


@dataclass(frozen=True)
class Split:
    """A column's distinct texts, as a day and a time of day. Few days and few times make many moments."""

    days: list[str]
    day: Ints
    seconds: Ints
    """Since midnight; negative for an impossible time."""
    offsets: Ints | None = None


def split_clock(texts: list[str]) -> Split:
    if not any(":" in text or "[" in text for text in texts):
        return Split(texts, np.arange(len(texts)), np.zeros(len(texts), np.int64))
    parts = pc.extract_regex(pa.array(texts, pa.string()), _DAY_AND_CLOCK)

    def distinct(name: str) -> tuple[list[str], Ints]:
        encoded = pc.struct_field(parts, name).fill_null("").dictionary_encode()
        return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()

    (clocks, clock), (halves, half), (zones, zone) = distinct("clock"), distinct("half"), distinct("offset")
    seconds = np.array([_seconds(text) for text in clocks])[clock]
    afternoon = np.array([{"a": 0, "p": 1}.get(text[:1].lower(), -1) for text in halves])[half]
    seconds = np.where((afternoon < 0) | (seconds < 0), seconds, seconds % 43_200 + 43_200 * afternoon)
    offsets = None
    if len(set(filter(None, zones))) > 1:
        shifts = [int(f"{text[:1]}1") * _seconds(f"{text[1:3] or 0}:{text[3:][-2:] or 0}") for text in zones]
        offsets = np.array(shifts)[zone]
    return Split(*distinct("day"), seconds, offsets)


def _seconds(clock: str) -> int:
    hours, minutes, seconds = map(int, f"{clock or 0}:0:0".split(":")[:3])
    total = 3600 * hours + 60 * minutes + min(seconds, 59)
    return total if total <= 86_400 and minutes < 60 else -1


def read_dates(column: Column, given: str | None, every: str | None, key: str = "series.date_format") -> Dates:
    """Parse a column by the given format, or by the only one that fits. ISO dates are read as such beside it."""
    split = split_clock(column.texts)
    day_before_month = (given or "").startswith("%Y-%d")
    days = np.full(len(split.days), NAT) if day_before_month else spellings.read_iso(split.days)
    rest = np.flatnonzero(np.isnat(days))
    others = [split.days[at] for at in rest]
    spelling = given or _choose_format(others, days, column.name, every, key)
    own = spelling if spelling in NAMED_FORMATS else _day_format(spelling)
    if own and others:
        days[rest] = spellings.read_days(others, own)
        _refuse_half_converted(column.name, np.delete(days, rest), days[rest], own)
    times = np.where(split.seconds < 0, NAT, days[split.day] + split.seconds.astype("timedelta64[s]"))
    if given and given not in (*NAMED_FORMATS, *_ISO_NAMES) and np.isnat(times).any():
        unread = np.flatnonzero(np.isnat(times))
        times[unread] = _follow_exactly([column.texts[at] for at in unread], given, key)
    offsets = None if split.offsets is None else split.offsets[column.codes]
    return Dates(times[column.codes], ISO if spelling in _ISO_NAMES else spelling, offsets)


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
    # A single 13 among months is a slip, not proof that they are weeks.
    monthly = next((spelling for spelling in ("%Y %m", "%Y%m") if fits.get(spelling, 0) >= max(most - 1, 6)), None)
    if monthly and monthly not in best and np.ptp(readings[monthly][~np.isnat(readings[monthly])]) > _A_YEAR:
        return {monthly: readings[monthly]}
    return best


def _choose_format(texts: list[str], iso: Times, name: str, every: str | None, key: str) -> str:
    texts = [text for text in texts if any(map(str.isdigit, text))]
    readings, iso = best_readings(texts), iso[~np.isnat(iso)]
    if len(iso):
        # Among ISO days, a lone `2024` is a slip or a subtotal, and not another format.
        readings = {spelling: times for spelling, times in readings.items() if spelling.count("%") == 3}
    readings = _likeliest(readings, name)
    if not readings:
        return ISO
    first = next(iter(readings))
    if first in WEEK_SYSTEMS:
        return _week_system(readings, name, every)
    if any(not np.array_equal(times, readings[first], equal_nan=True) for times in readings.values()):
        filled = {spelling: evenness(np.r_[times, iso]) for spelling, times in readings.items()}
        best_usual = max((share for spelling, share in filled.items() if spelling not in LAST_RESORTS), default=0)
        # A rare order is a candidate only where it fills its calendar better than any usual one.
        even = [
            s for s, share in filled.items() if share >= EVEN and (s not in LAST_RESORTS or share > best_usual)
        ]
        if len(even) != 1:
            raise _ambiguous(readings, even, texts, name, key)
        first = even[0]
    return spellings.with_separators(first, texts)


def _likeliest(readings: dict[str, Times], name: str) -> dict[str, Times]:
    """Of formats that fit equally, drop those that nobody means when a commoner one fits."""
    weeks = {spelling: times for spelling, times in readings.items() if spelling in WEEK_SYSTEMS}
    if weeks and mentions(name, DATE_PARTS["week"] | {"yearweek"}):
        return weeks
    if "season" in readings and len(readings["season"]) > 1:
        return {"season": readings["season"]}
    for spelling in ("%Y", "%Y%m", "%Y %m", "%Y%m%d"):
        if spelling in readings and _plausible(readings[spelling]):
            return {spelling: readings[spelling]}
    return weeks or readings


def _plausible(times: Times) -> bool:
    years = times[~np.isnat(times)].astype("datetime64[Y]").astype(int) + 1970
    return bool(1000 <= np.median(years) <= 2200)


def _week_system(readings: dict[str, Times], name: str, every: str | None) -> str:
    """The config's calendar, else the one that the name gives, else one that invents no missing week 53."""
    for system, calendar in WEEK_SYSTEMS.items():
        if calendar == every:
            return system
    if mentions(name, frozenset({"mmwr", "epi", "epiweek", "mmwrweek", "cdc"})) and "mmwr-week" in readings:
        return "mmwr-week"
    if mentions(name, frozenset({"iso", "isoweek"})) and "iso-week" in readings:
        return "iso-week"
    return max(readings, key=lambda system: evenness(readings[system], WEEK_SYSTEMS[system]))


def _ambiguous(readings: dict[str, Times], even: list[str], texts: list[str], name: str, key: str) -> InputError:
    usual = {
        spelling: times for spelling, times in readings.items() if spelling not in LAST_RESORTS or spelling in even
    }
    readings = usual if len(usual) > 1 else readings
    shown = np.flatnonzero(~np.isnat(next(iter(readings.values()))))[:3]
    lines = [
        f"  {', '.join(f'{day.day} {day:%B %Y}' for day in times[shown].tolist() if day)}: "
        + setting(key, spellings.with_separators(spelling, texts))
        for spelling, times in readings.items()
    ]
    written = ", ".join(texts[at] for at in shown)
    return InputError(
        f"The dates in {name!r} ({written}) can be read in more than one order. Choose one:\n" + "\n".join(lines)
    )


def _refuse_half_converted(name: str, iso: Times, others: Times, spelling: str) -> None:
    """A spreadsheet that expects the other order converts days 1 to 12, swapped, and leaves the rest as text."""
    others = others[~np.isnat(others)]
    if len(iso) < 2 or len(others) < 2 or spelling[:5] not in ("%d %m", "%m %d"):
        return
    early, late = ((times - times.astype("datetime64[M]")) < np.timedelta64(12, "D") for times in (iso, others))
    if early.all() and not late.any():
        raise InputError(
            f"In {name!r}, days 1 to 12 are written one way and later days another. A spreadsheet has probably "
            "swapped the day and month of the first kind. Export the original data again, with the dates as text."
        )
