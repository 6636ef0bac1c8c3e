"""What the rows that fall into one period differ in."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Ints, Times
from reportgen.calendars import DAY, Calendar
from reportgen.table.columns import combine, count_distinct
from reportgen.table.readings import Readings
from reportgen.table.spacing import distinct, evenness, own_calendar

MOVES = 0.05
"""The share of its periods in which a log that moves from place to place may have two."""
STRAY = 0.02
"""The share of a logger's periods that may hold a second reading, from drift or a change of the clocks."""


@dataclass(frozen=True)
class Crowding:
    readings: Readings
    calendar: Calendar
    times: Times

    @cached_property
    def rows(self) -> Ints:
        return np.flatnonzero(self.readings.ledger.kept)

    @cached_property
    def _cells(self) -> tuple[Ints, int]:
        period = self.calendar.number(self.times[self.rows])
        keys = [period - period.min(initial=2**62), *self._of(self.readings.keys.groups)]
        cells, examples = combine(keys, len(self.rows)) if len(self.rows) else (self.rows, self.rows)
        return cells, len(examples)

    def _of(self, keys: list[np.ndarray]) -> list[np.ndarray]:
        return [codes[self.rows] for codes in keys]

    def _count(self, *keys: np.ndarray) -> int:
        return count_distinct([self._cells[0], *self._of(list(keys))], len(self.rows))

    @property
    def crowded(self) -> bool:
        return len(self.rows) > self._cells[1] * (1 + STRAY * self.calendar.subdaily)

    @cached_property
    def pooled(self) -> tuple[str, ...]:
        """The columns whose labels meet in a period."""
        keys = self.readings.keys
        names = keys.shape.dimensions or keys.roles.site[:1] if self.crowded else ()
        most = self._cells[1] * (1 if keys.shape.dimensions else 1 + MOVES)
        return tuple(name for name in names if self._count(*keys.of(name)) > most)

    @cached_property
    def over_time(self) -> bool:
        """Whether a period has rows of several dates."""
        return self.crowded and self._count(self.readings.keys.moment) > self._cells[1] * (
            1 + STRAY * self.calendar.subdaily
        )

    @property
    def surplus(self) -> bool:
        keys = self.readings.keys
        return count_distinct(self._of([keys.moment, keys.unit]), len(self.rows)) < len(self.rows)

    @cached_property
    def whole_days(self) -> bool:
        return not (self.readings.times[self.rows].view(np.int64) % DAY).any()

    @cached_property
    def regular(self) -> bool:
        """Whether the rows are days or longer periods, one after another."""
        if not self.whole_days:
            return False
        times = self.readings.times[self.rows]
        # One long pause does not make the rest irregular.
        moments = distinct(times)
        own = own_calendar(moments) if len(moments) > 40 else None
        return evenness(moments) >= 0.9 or bool(own and np.mean(np.diff(own.number(moments)) == 1) >= 0.98)

    @cached_property
    def repeats(self) -> Ints:
        """The rows whose date and unit an earlier row has too."""
        keys = self.readings.keys
        alike = combine(self._of([keys.moment, keys.unit, keys.dataset]), len(self.rows))[0]
        return np.delete(self.rows, np.unique(alike, return_index=True)[1])

    @property
    def repeats_in_regular_rows(self) -> bool:
        return bool(self.surplus and len(self.repeats) and self.regular)
