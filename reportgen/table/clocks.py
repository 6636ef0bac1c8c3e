"""Take the time of day off a column's dates."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Ints
from reportgen.calendars import DAY

_DAY_AND_CLOCK = (
    r"(?i)^\[?(?P<day>.*?)(?:(?:T|,? +(?:at |- )?)(?P<clock>\d{1,2}:\d\d(?::\d\d)?)(?:[.,]\d+)?"
    r" ?(?P<half>[ap]\.?m\.?)? ?(?:Z|[A-Z]{3,4})? ?(?P<offset>[+-]\d\d(?::?\d\d)?)?)?\]?$"
)
_PACKED = re.compile(
    r"((?:18|19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]))[T:_ ]?([01]\d|2[0-4])(?::?([0-5]\d))?([0-5]\d)?Z?"
)
_RANGE = re.compile(r"(?=.{0,12}\d{4})(.{8,25}?)(?: (?:-|–|to|bis) |/(?=\d{4}-))(?=.{0,12}\d{4}).{8,35}")


@dataclass(frozen=True)
class Split:
    """A column's distinct texts, as a day and a time of day. Few days and few times make many moments."""

    days: list[str]
    day: Ints
    seconds: Ints
    """Since midnight; negative for an impossible time."""
    offsets: Ints | None = None


def split_clock(texts: list[str], packed: bool = True) -> Split:
    """A range is dated by its start. Runs of digits are days and hours only if they may be `packed`."""
    texts = _starts(texts)
    return _split(_unpacked(texts) if packed else texts)


def _starts(texts: list[str]) -> list[str]:
    if not any(map(_RANGE.fullmatch, texts[:: max(1, len(texts) // 20)])):
        return texts
    return [match[1] if (match := _RANGE.fullmatch(text)) else text for text in texts]


def _unpacked(texts: list[str]) -> list[str]:
    """`2024040113` as `20240401 13:00:00`, if nearly all are like it. Unix times fit only now and then."""
    sample = [text for text in texts[:: max(1, len(texts) // 200)] if text[:8].isdigit()]
    if sum(bool(_PACKED.fullmatch(text)) for text in sample) <= 0.9 * len(sample):
        return texts
    return [
        "{} {}:{}:{}".format(*match.groups("00")) if (match := _PACKED.fullmatch(text)) else text for text in texts
    ]


def _split(texts: list[str]) -> Split:
    if not any(":" in text or "[" in text for text in texts):
        return Split(texts, np.arange(len(texts)), np.zeros(len(texts), np.int64))
    parts = pc.extract_regex(pa.array(texts, pa.string()), _DAY_AND_CLOCK)

    def distinct(name: str) -> tuple[list[str], Ints]:
        encoded = pc.struct_field(parts, name).fill_null("").dictionary_encode()
        return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()

    (clocks, clock), (halves, half), (zones, zone) = distinct("clock"), distinct("half"), distinct("offset")
    seconds = _from_ends(np.array([_seconds(text) for text in clocks]), clocks)[clock]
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
    return total if total <= DAY and minutes < 60 else -1


def _from_ends(seconds: Ints, clocks: list[str]) -> Ints:
    """Regular times that run to 24:00 and never show 00:00 mark the end of each step. Gives the starts."""
    written = np.array([bool(text) for text in clocks]) & (seconds >= 0)
    times = np.unique(seconds[written])
    if DAY not in times or not times[0] or len(times) * times[0] < DAY / 2 or (times % times[0]).any():
        return seconds
    return np.where(written, seconds - times[0], seconds)
