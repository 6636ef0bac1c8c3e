"""Calendars number the periods, so that a step of one is always the next period, whatever its length."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.arrays import Ints, Times

CycleName = Literal["day", "week", "year"]
DAY = 86_400
DAYS_A_YEAR = 365.25
TWO_TURNS = 1.9
"""A record shows a cycle twice if it covers this much of two turns."""
MONTHS = {"month": 1, "quarter": 3, "year": 12}
SECONDS = {"hour": 3600, "day": DAY, "week": 7 * DAY, "epiweek": 7 * DAY, "fortnight": 14 * DAY, "4week": 28 * DAY}
# Days from 1970-01-01, a Thursday, to the first day of a period.
FIRST_MONDAY, FIRST_SUNDAY = 4, 3


@dataclass(frozen=True)
class Cycle:
    name: CycleName
    length: float
    """Periods in one turn, on average: 12 months, but 52.18 weeks."""

    @property
    def slots(self) -> int:
        """Places in one turn. Week 53 shares the last place, and 29 February that of the 28th."""
        return max(int(self.length), 1)


@dataclass(frozen=True)
class Calendar:
    every: str
    anchor: int = FIRST_MONDAY
    """For weeks, fortnights and four weeks: days from 1970-01-01 to the first day of any one of them.
    For steps of several years: years from 1970."""

    @property
    def years(self) -> int:
        """In one step of a table that is issued every so many years; else 0."""
        return int(self.every[:-4] or 0) if self.every.endswith("year") else 0

    @property
    def seconds(self) -> int | None:
        """A period's length, where all periods have the same."""
        return int(self.every[:-3]) * 60 if self.every.endswith("min") else SECONDS.get(self.every)

    @property
    def subdaily(self) -> bool:
        return (self.seconds or DAY) < DAY

    @property
    def per_year(self) -> float:
        if self.seconds:
            return DAYS_A_YEAR * DAY / self.seconds
        if self.years:
            return 1 / self.years
        return 52 if self.every == "week52" else 12 / MONTHS[self.every]

    @property
    def days(self) -> float:
        """A period's length, on average."""
        return DAYS_A_YEAR / self.per_year

    @property
    def cycles(self) -> tuple[Cycle, ...]:
        """The natural cycles, shortest first."""
        seconds, year = self.seconds or 0, Cycle("year", self.per_year)
        if self.subdaily:
            return Cycle("day", DAY / seconds), Cycle("week", 7 * DAY / seconds)
        if self.every == "day":
            return Cycle("week", 7), year
        return () if self.per_year <= 1 else (year,)

    @property
    def _origin(self) -> int:
        return DAY * (FIRST_SUNDAY if self.every == "epiweek" else self.anchor if (self.seconds or 0) > DAY else 0)

    def number(self, times: Times) -> Ints:
        """The number of the period that holds each time."""
        if self.seconds:
            return (_count(times, "s") - self._origin) // self.seconds
        if self.every == "week52":
            return _count(times, "Y") * 52 + np.minimum(_day_of_year(times) // 7, 51)
        if self.years:
            return (_count(times, "Y") - self.anchor) // self.years
        return _count(times, "M") // MONTHS[self.every]

    def start(self, numbers: Ints) -> Times:
        """The first second of each period."""
        if self.seconds:
            return (numbers * self.seconds + self._origin).astype("datetime64[s]")
        if self.every == "week52":
            new_year = (numbers // 52).astype("datetime64[Y]").astype("datetime64[s]")
            return new_year + (numbers % 52 * 7).astype("timedelta64[D]")
        if self.years:
            return (numbers * self.years + self.anchor).astype("datetime64[Y]").astype("datetime64[s]")
        return (numbers * MONTHS[self.every]).astype("datetime64[M]").astype("datetime64[s]")

    def iso(self, numbers: Ints) -> list[str]:
        """Each period's first day, with the time where periods are shorter than a day."""
        return np.datetime_as_string(self.start(numbers), unit="m" if self.subdaily else "D").tolist()

    def place(self, numbers: Ints, cycle: Cycle, season_start: int = 1) -> tuple[Ints, Ints]:
        """Each period's turn of the cycle, and its slot in that turn, from 0.

        A turn of the year is numbered by the year in which it begins, in the month `season_start`.
        A week of days begins on Monday.
        """
        if self.years:
            return numbers * self.years + self.anchor + 1970, np.zeros_like(numbers)
        if cycle.name != "year":
            monday = FIRST_MONDAY * cycle.slots // 7 if cycle.name == "week" else 0
            return np.divmod(numbers - monday, cycle.slots)
        year, slot = self._place_in_year(numbers)
        slot = np.minimum(slot, cycle.slots - 1)
        return np.divmod(year * cycle.slots + slot - self.first_slot(season_start), cycle.slots)

    def first_slot(self, month: int) -> int:
        """The slot of the calendar year with which a season that starts in `month` begins."""
        if self.every in MONTHS:
            return (month - 1) // MONTHS[self.every]
        day = _day_of_year(np.array([f"2001-{month:02}-01"], "datetime64[D]"))[0]
        return round(day * int(self.per_year) / 365)

    def _place_in_year(self, numbers: Ints) -> tuple[Ints, Ints]:
        if not self.seconds:
            year, slot = np.divmod(numbers, int(self.per_year))
            return year + 1970, slot
        # ISO and MMWR weeks both belong to the year that holds their fourth day.
        middle = self.start(numbers) + np.timedelta64(self.seconds // 2, "s")
        year, day = _count(middle, "Y") + 1970, _day_of_year(middle)
        if self.every == "day":
            leap = (year % 4 == 0) & ((year % 100 != 0) | (year % 400 == 0))
            return year, day - (leap & (day >= 59))
        return year, day * DAY // self.seconds


def _count(times: Times, unit: str) -> Ints:
    return times.astype(f"datetime64[{unit}]").astype(np.int64)


def _day_of_year(times: Times) -> Ints:
    return _count(times, "D") - _count(times.astype("datetime64[Y]"), "D")
