"""The names of periods and seasons, in English whatever the locale."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np

from reportgen.calendars import DAY, Calendar
from reportgen.report.numbers import Formatted, counted, listing

MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
)  # fmt: skip
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
NUMERALS = {2: "two", 3: "three", 4: "four", 5: "five", 10: "ten", 15: "fifteen", 20: "twenty", 30: "thirty"}


def weekday(iso: str) -> str:
    return WEEKDAYS[datetime.fromisoformat(iso).weekday()]


def day(iso: str, short: bool = False) -> str:
    when = datetime.fromisoformat(iso)
    return f"{when.day} {MONTHS[when.month - 1][: 3 if short else None]} {when.year}"


@dataclass(frozen=True)
class Periods:
    calendar: Calendar
    season_start: int = 1

    @property
    def every(self) -> str:
        """A step of several years is named by its one year with a row."""
        return "year" if self.calendar.years else self.calendar.every

    @property
    def weeks(self) -> int:
        """In one period, if it is made of weeks."""
        return 1 if self.every == "week52" else (self.calendar.seconds or 0) // (7 * DAY)

    @property
    def noun(self) -> str:
        if years := self.calendar.years:
            return f"{NUMERALS.get(years, years)}-year step"
        count, unit = (int(self.every[:-3]), "minute") if self.every.endswith("min") else (self.weeks, "week")
        if not count or self.every == "fortnight":
            return self.every
        return unit if count == 1 else f"{NUMERALS.get(count, count)}-{unit} period"

    @property
    def week_system(self) -> str:
        """Weeks that begin on other days have no published numbers."""
        begins = self.calendar.seconds == 7 * DAY and weekday(self.calendar.iso(np.array([0]))[0])
        return "MMWR" if self.every == "epiweek" else "ISO" if begins == "Monday" else ""

    def count(self, count: int) -> str:
        return counted(count, self.noun)

    def last_day(self, iso: str) -> str:
        after = self.calendar.start(self.calendar.number(np.array([iso], "datetime64[s]")) + 1)[0]
        return str((after - np.timedelta64(1, "s")).astype("datetime64[D]"))

    def name(self, iso: str) -> str:
        """As it stands in a sentence: `September 2007`, `the week from 10 September 2007`."""
        when = datetime.fromisoformat(iso)
        if self.weeks:
            return f"the {self.noun} from {day(iso)}"
        if self.every == "quarter":
            return f"the {('first', 'second', 'third', 'fourth')[(when.month - 1) // 3]} quarter of {when.year}"
        names = {
            "year": str(when.year),
            "month": f"{MONTHS[when.month - 1]} {when.year}",
            "day": f"{weekday(iso)} {day(iso)}",
            "hour": f"the hour from {when:%H:%M} on {day(iso)}",
        }
        return names.get(self.every, f"{when:%H:%M} on {day(iso)}")

    def during(self, iso: str) -> str:
        preposition = "at" if self.every.endswith("min") else "on" if self.every == "day" else "in"
        return f"{preposition} {self.name(iso)}"

    def since(self, iso: str) -> str:
        """The start of a record."""
        return self.name(iso) if self.every in ("month", "quarter", "year") else day(iso)

    def level(self, factor: str, number: str) -> str:
        """One level of a model's dummies."""
        if factor in ("month", "weekday"):
            return (MONTHS if factor == "month" else WEEKDAYS)[int(number) - 1]
        names = {"year": self.season(int(number)), "quarter": f"Q{number}", "hour": f"{int(number):02}:00"}
        return names.get(factor, f"{factor} {number}")

    def short(self, iso: str) -> Formatted:
        """For tables and charts. A week is named by its first day."""
        when, text = datetime.fromisoformat(iso), day(iso, short=True)
        names = {
            "year": str(when.year),
            "quarter": f"Q{(when.month + 2) // 3} {when.year}",
            "month": text.partition(" ")[2],
        }
        return Formatted(f"{text} {when:%H:%M}" if "T" in iso else names.get(self.every, text), iso)

    def several(self, dates: Iterable[str]) -> str:
        return listing(map(self.short, dates))

    def week_number(self, iso: str) -> tuple[int, int]:
        """The year and the week. ISO and MMWR weeks belong to the year of their fourth day."""
        fourth = date.fromisoformat(iso) + timedelta(days=3)
        return fourth.year, (fourth.timetuple().tm_yday - 1) // 7 + 1

    def season(self, year: int) -> str:
        return str(year) if self.season_start == 1 else f"{year}/{(year + 1) % 100:02}"

    def slot(self, slot: int, cycle: str, short: bool = False) -> str:
        """A place in a cycle: `February`, `mid-September`, `Saturday`, `14:05`."""
        calendar, cut = self.calendar, 3 if short else None
        if cycle != "year":
            when = datetime.min + timedelta(seconds=slot * (calendar.seconds or 0))
            name = WEEKDAYS[when.weekday()][:cut]
            if cycle == "day":
                return f"{when:%H:%M}"
            return f"{name} at {when:%H:%M}" if calendar.subdaily and not short else name
        slots = int(calendar.per_year)
        place = (slot + calendar.first_slot(self.season_start)) % slots
        if self.every == "quarter":
            return f"Q{place + 1}" if short else f"{MONTHS[3 * place]} to {MONTHS[3 * place + 2]}"
        middle = date(2001, 1, 1) + timedelta(days=int((place + 0.5) * 365 / slots))
        part = ("early ", "mid-", "late ")[min((middle.day - 1) // 10, 2)]
        return ("" if short or self.every == "month" else part) + MONTHS[middle.month - 1][:cut]
