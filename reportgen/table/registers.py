"""Stamps that close their step, as a meter's do: each rise belongs to the time before its reading."""

import re

import numpy as np

from reportgen.arrays import Bools, Times
from reportgen.calendars import DAY
from reportgen.table.columns import Column
from reportgen.table.guess.vocabulary import STARTING, mentions, words
from reportgen.table.spacing import distinct, own_calendar

_METERED = re.compile(r"\b([kmg]?wh|m 3|m³|ccf|therms?)\b")
MIDNIGHT = 900
"""The seconds by which a logger may be late."""


def after_midnight(times: Times) -> Bools:
    return ~np.isnat(times) & (times.view(np.int64) % DAY >= MIDNIGHT)


def is_read_at_its_stamp(date: Column, times: Times, names: str) -> bool:
    """Programs add 00:00:00 to plain dates too, so it takes a metered unit, or a last reading later in its day."""
    moments = distinct(times)
    # Times that reach 24:00 have been moved to the start of their step already.
    if len(moments) < 3 or ":" not in date.at(int(np.nanargmax(times == moments[0]))):
        return False
    if any(re.search(r"(?<![\d:])24:00", text) for text in date.texts):
        return False
    late, metered = after_midnight(moments), bool(_METERED.search(" ".join(words(names))))
    if late[:-1].any():
        return metered and bool((own := own_calendar(moments)) and own.subdaily)
    return metered or bool(late[-1])


def from_step_ends(date: Column, times: Times) -> Times:
    """Whole days that run from one step past midnight to midnight are stamped at the end of each step."""
    first, last = (end.reduce(times).view(np.int64) for end in (np.fmin, np.fmax)) if len(times) else (0, 0)
    if last % DAY or not 0 < first % DAY <= 3600 or last - first < DAY or mentions(date.name, STARTING):
        return times
    own = own_calendar(distinct(times))
    return times - np.timedelta64(own.seconds, "s") if own and own.seconds == first % DAY else times


def one_step_earlier(times: Times) -> tuple[Times, Bools]:
    """The start of the step that each reading closes, and the readings that come before their step is over."""
    own = own_calendar(distinct(times))
    earlier = times - np.timedelta64((own and own.seconds) or DAY, "s")
    if own and own.subdaily:
        return earlier, np.zeros(len(times), bool)
    unfinished = after_midnight(times)
    return np.where(unfinished, times, earlier).astype("datetime64[D]").astype(times.dtype), unfinished
