"""Give the rows their times, and find what tells them apart, before any is chosen."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.arrays import Bools, Times
from reportgen.calendars import DAY, Calendar
from reportgen.config.series import PerColumn, SeriesConfig
from reportgen.table import timeline
from reportgen.table.columns import Column, Rows, count_distinct
from reportgen.table.dates import Dates, read_dates
from reportgen.table.guess import collections
from reportgen.table.guess.joined_dates import join_date
from reportgen.table.guess.roles import Roles
from reportgen.table.guess.shape import Shape, find_shape
from reportgen.table.guess.vocabulary import POPULATION, mentions, says
from reportgen.table.guess.zeros import omits_zeros
from reportgen.table.keys import Keys
from reportgen.table.ledger import Ledger
from reportgen.table.registers import from_step_ends, one_step_earlier
from reportgen.table.source import Source
from reportgen.table.spacing import day_numbers, distinct, evenness
from reportgen.table.spans import Spans, find_spans

ENTRY_PAUSE = 600
"""In seconds: the most that usually passes between two rows of one catch as they are typed in."""


@dataclass(frozen=True)
class Dated:
    """The rows with their times and their structure, before any is chosen."""

    keys: Keys
    date: Column
    dates: Dates
    spans: Spans | None
    unreadable: Bools
    """Rows whose date is written but cannot be read."""
    trap: bool
    """Whether rows are catches in collections."""
    omits_zeros: bool
    """Whether the table lists only counts above zero."""
    unfinished: Bools | None
    """Set for a meter's register: the readings that were taken before their period was over."""


def date_rows(
    source: Source, rows: Rows, roles: Roles, settings: SeriesConfig, ledger: Ledger, register: bool = False
) -> Dated:
    date, implied_format = join_date(rows, roles.date)
    dates = read_dates(date, settings.date_format or implied_format, settings.every)
    dates = timeline.settle_weeks_53(rows, date, dates, roles.value, guessed=not settings.date_format)
    timeline.refuse_half_dates(rows, roles.date, date)
    dates = timeline.settle_undated(rows, date, dates, roles.value, settings.undated)
    unreadable = timeline.drop_undated(rows, date, dates, roles.value, [*roles.labels, *roles.site], ledger)
    known = ledger.kept & ~unreadable
    times, unfinished = one_step_earlier(dates.times) if register else (from_step_ends(date, dates.times), None)
    trap = collections.is_trapping(roles, settings)
    spans, other_end = (None, None) if trap else find_spans(rows, dates, roles.other_dates, known)
    if spans and (spans.are_mixed(known) or (times == spans.end)[known].all()):
        times = spans.start
    keys = Keys(rows, roles, times, pd.factorize(times.view(np.int64))[0])
    if (trap or roles.effort) and not spans and _collected_by_day(keys, settings, known):
        keys = replace(keys, moment=pd.factorize(day_numbers(times))[0])
    if spans:
        keys = replace(keys, moment=keys.numbered(keys.moment, pd.factorize(spans.end.view(np.int64))[0]))
    if not roles.vecdyn and known.any():
        labels = tuple(name for name in roles.labels if name != other_end)
        keys = with_shape(replace(keys, roles=replace(roles, labels=labels)), known)
        if trap or (roles.effort and roles.value):
            keys = replace(keys, roles=collections.settle_collections(keys, settings, np.flatnonzero(known)))
            trap = trap or _are_catches(keys.roles, settings)
        else:
            collections.ask_about_uneven_visits(source, keys, settings, np.flatnonzero(known))
    return Dated(keys, date, dates, spans, unreadable, trap, not trap and omits_zeros(keys, known), unfinished)


def _collected_by_day(keys: Keys, settings: SeriesConfig, used: Bools) -> bool:
    """One catch is often entered row by row, each with a stamp of its own. But densities do not add up."""
    roles, times = keys.roles, distinct(keys.times[used])
    if not (times.view(np.int64) % DAY).any() or (settings.every and Calendar(settings.every).subdaily):
        return False
    if (settings.kind or says(roles.value or "")) in ("level", "share", "running_total"):
        return False
    return not roles.effort or _stamped_on_entry(keys, times, used)


def _stamped_on_entry(keys: Keys, times: Times, used: Bools) -> bool:
    """Times that each had an effort of their own would be further apart, or would repeat a day's labels."""
    pauses = np.diff(times.view(np.int64))[np.diff(day_numbers(times)) == 0]
    logged = evenness(times, "hour") > 0.2
    if logged or not len(pauses) or np.median(pauses) > ENTRY_PAUSE:
        return False
    names = (*keys.roles.site, *keys.roles.catch, *keys.roles.labels)
    labels = [codes[used] for codes in (pd.factorize(day_numbers(keys.times))[0], *keys.of(*names))]
    return count_distinct([*labels, keys.moment[used]], used.sum()) <= 1.05 * count_distinct(labels, used.sum())


def with_shape(keys: Keys, used: Bools) -> Keys:
    rows = keys.rows
    # Files may overlap, but a workbook's sheets are told apart by a column.
    several = len({file.path for file in rows.files}) > 1
    moment = keys.numbered(keys.moment, rows.file) if several else keys.moment
    shape = find_shape(rows, keys.roles.labels, moment, np.flatnonzero(used))
    if not shape.keyed and _mostly_one_a_period(keys, used):
        shape = Shape(keyed=True)
    return replace(keys, shape=replace(shape, keyed=shape.keyed and not keys.roles.one_row_a_case))


def _mostly_one_a_period(keys: Keys, used: Bools) -> bool:
    """Events do not come so evenly, so the periods with a second row have a second figure for the same thing."""
    times = distinct(keys.times[used])
    whole_days = not (times.view(np.int64) % DAY).any()
    return bool(whole_days and len(times) >= max(12, 0.75 * used.sum()) and evenness(times) > 0.95)


def _are_catches(roles: Roles, settings: SeriesConfig) -> bool:
    """Rows that share an effort are one collection, in which a kind without a row was not caught."""
    people = isinstance(settings.per, PerColumn) and settings.per.kind == "level"
    species = set(roles.catch) & set(roles.species) or (settings.species and roles.catch)
    return bool(species and not people and not mentions(str(roles.effort), POPULATION))
