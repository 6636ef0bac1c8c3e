"""Refuse data that has lost part of what the last report was made from, as a cut export has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice

import numpy as np

from reportgen.arrays import Bools, Ints
from reportgen.errors import InputError
from reportgen.series.series import Series, Status

MOST_LOST = 0.1
"""Of the rows in the span that both cover."""
MOST_ROLLED_OFF = 1 / 3
"""Of all rows: those at the start, beyond what the window's move explains. Some windows move a year at a time."""
FEW_ROWS = 3
"""A group may lose this many whatever its size, as when a case is moved to another district."""
MOST_NAMED = 5
NEVER = np.iinfo(np.int64).min


@dataclass(frozen=True)
class _Tally:
    """The rows of each sampled period, of one group or of all. Times are in seconds."""

    starts: Ints
    counts: Ints
    complete: Bools

    @classmethod
    def of(cls, groups: Sequence[Series], end: date | None = None) -> "_Tally":
        """Without the periods that reach past `end`."""
        parts = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, bool))]
        for series in groups:
            kept = series.sampled
            if end:
                kept = kept[series.calendar.start(series.first + kept + 1) <= np.datetime64(end) + 1]
            starts = series.starts[kept].astype(np.int64)
            parts.append((starts, series.rows[kept], series.status[kept] == Status.OBSERVED))
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def last(self) -> int:
        return int(self.starts.max(initial=NEVER))

    def between(self, first: int, last: int) -> int:
        return int(self.counts[(self.starts >= first) & (self.starts <= last)].sum())


def refuse_shrinkage(before: Sequence[Series], now: Sequence[Series], end: date | None) -> None:
    """Both must have been read with the same settings, but for `end`."""
    losses = list(islice(_losses(before, now, end), MOST_NAMED + 1))
    if losses:
        listed = "; ".join([*losses[:MOST_NAMED], *["and more"] * (len(losses) > MOST_NAMED)])
        raise InputError(
            f"The data has shrunk since the last report, which stays as it is: {listed}. "
            "Check that the export is whole. If the data is right, run once with --force."
        )


def _losses(before: Sequence[Series], now: Sequence[Series], end: date | None) -> Iterator[str]:
    old, new = _Tally.of(before, end), _Tally.of(now)
    if not len(old.starts):
        return
    if new.last < old.last:
        yield f"it {_ends_earlier(old, new)}"
        return
    # A window that has moved on may have cut into its first period.
    span = int(max(old.starts.min(), new.starts.min())) + (new.last > old.last), old.last
    if loss := _cut_short(old, new) or _thinned(old, new, span, 0) or _beheaded(old, new):
        yield f"it {loss}"
    elif before[0].about.group:
        current = {series.about.group: [series] for series in now}
        for series in before:
            was, left = _Tally.of([series], end), _Tally.of(current.get(series.about.group, []))
            # Rows that went to another group are not lost.
            gone = left.last < was.last and new.between(was.last, was.last) < old.between(was.last, was.last)
            loss = (
                _ends_earlier(was, left) if gone and was.last >= span[0] else _thinned(was, left, span, FEW_ROWS)
            )
            if loss:
                yield f"the group {', '.join(value for _, value in series.about.group)!r} {loss}"


def _ends_earlier(old: _Tally, new: _Tally) -> str:
    if new.last == NEVER:
        return "has no rows now"
    return f"ends with the period of {_moment(new.last)}, where it reached that of {_moment(old.last)}"


def _cut_short(old: _Tally, new: _Tally) -> str | None:
    last = old.last
    was_whole, is_whole = (rows.complete[rows.starts >= last].any() for rows in (old, new))
    had, has = old.between(last, last), new.between(last, last)
    lost = was_whole and not is_whole and has < had
    return f"has only {has:,} of the {had:,} rows that made the period of {_moment(last)} whole" if lost else None


def _thinned(old: _Tally, new: _Tally, span: tuple[int, int], allowed: int) -> str | None:
    had, has = old.between(*span), new.between(*span)
    lost = had - has > max(MOST_LOST * had, allowed)
    return f"has {has:,} rows in the span that both cover, where it had {had:,}" if lost else None


def _beheaded(old: _Tally, new: _Tally) -> str | None:
    """A file that lists the newest rows first loses its oldest when it is cut."""
    first, now_first = int(old.starts.min()), int(new.starts.min())
    lost = old.between(first + new.last - old.last, now_first - 1) > MOST_ROLLED_OFF * old.counts.sum()
    return f"begins on {_moment(now_first)}, where it began on {_moment(first)}" if lost else None


def _moment(seconds: int) -> str:
    return str(np.datetime_as_string(np.datetime64(seconds, "s"), unit="auto")).replace("T", " ")
