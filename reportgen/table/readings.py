"""Turn the source's rows into dated readings, and record what became of the rest."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Bools, Floats, Times
from reportgen.config.series import SeriesConfig
from reportgen.errors import InputError
from reportgen.table import filters, timeline
from reportgen.table.cells import fold, is_missing
from reportgen.table.columns import Column, Rows
from reportgen.table.dates import Dates, read_dates
from reportgen.table.duplicates import repeated_elsewhere, superseded
from reportgen.table.guess.date_parts import join_date
from reportgen.table.guess.roles import Roles
from reportgen.table.guess.vocabulary import POPULATION, mentions
from reportgen.table.keys import Keys
from reportgen.table.ledger import Ledger
from reportgen.table.numbers import Numbers, read_numbers
from reportgen.table.source import Source


@dataclass(frozen=True)
class Readings:
    """Every array has one entry for each row of the source."""

    rows: Rows
    roles: Roles
    keys: Keys
    ledger: Ledger
    date: Column
    dates: Dates
    numbers: Numbers
    trap: bool
    """Whether rows are catches in collections."""
    visited: Bools
    """Rows that show a visit within the span and the chosen places, whatever was caught and whether it worked."""
    covered: Bools
    """Rows that show which times the record covers."""
    sampled: Bools
    catch_wanted: Bools
    """Rows that pass the filters on what was caught, wherever and whenever that was."""
    empty_trap: Bools
    effort: Floats | None
    names: tuple[str, ...]
    """All of the source's columns, read or not."""

    @property
    def times(self) -> Times:
        return self.dates.times

    @property
    def values(self) -> Floats:
        return self.numbers.values


def read_readings(source: Source, roles: Roles, settings: SeriesConfig) -> Readings:
    rows = source.read(*roles.columns(source))
    ledger = Ledger(len(rows))
    date, implied_format = join_date(rows, roles.date)
    dates = read_dates(date, settings.date_format or implied_format, settings.every)
    timeline.refuse_half_dates(rows, roles.date)
    dates = timeline.settle_undated(rows, date, dates, roles.value, settings.undated)
    bad_dates = timeline.drop_undated(rows, date, dates, roles.value, [*roles.labels, *roles.site], ledger)
    keys, dated = Keys(rows, roles, dates.times), ledger.kept
    # With a row for each species, the effort in a column belongs to the collection and not to the row.
    shared_effort = roles.effort and roles.species and not mentions(roles.effort, POPULATION)
    trap = roles.vecdyn or settings.per in ("collection", "trap_night") or bool(shared_effort)
    empty_trap = rows[roles.species[0]].test(_is_blank) if trap and roles.species else np.zeros(len(rows), bool)

    places, catch_wanted = _apply_where(keys, trap, ledger)
    timeline.refuse_bad_dates(rows, date, dates, bad_dates & places & (catch_wanted | trap))
    outside = timeline.outside_span(dates.times, settings)
    ledger.drop("span", outside, _span_words(settings))
    visited = dated & places & ~outside
    _refuse_nothing_left(source, dates.times[dated & ~bad_dates], ledger)
    # Where no row means zero, the rows that `where` leaves out still show how far the record runs.
    unlisted_is_zero = not trap and (settings.gaps or ("keep" if roles.value else "zero")) == "zero"
    covered = dated & ~bad_dates & ~outside if unlisted_is_zero else visited
    timeline.refuse_strays(rows, date, dates.times, covered, settings)
    sampled = _apply_sampled(rows, roles, ledger)
    ledger.drop("empty_trap", empty_trap)

    numbers = _read_value(source, rows, roles, settings, ledger.kept)
    filters.drop_subtotals(rows, roles, dates.times, numbers.values, ledger)
    if settings.duplicates == "latest":
        ledger.drop("superseded", superseded(keys, ledger.kept))
    elif settings.duplicates == "once" and keys.dataset.any():
        ledger.drop("duplicate", repeated_elsewhere(keys, numbers.values, ledger.kept, trap))
    if settings.sampled is None and roles.value:
        filters.refuse_unsampled_zeros(rows, roles, numbers.values, ledger.kept)
    ledger.drop("no_value", np.isnan(numbers.values))
    effort = _read_effort(source, rows, roles, settings, visited & sampled, ledger)
    return Readings(
        *(rows, roles, keys, ledger, date, dates, numbers, trap),
        *(visited, covered, sampled, dated & catch_wanted & ~empty_trap, empty_trap, effort, source.names),
    )


def _is_blank(species: str) -> bool:
    return fold(species) == "blank"


def _apply_where(keys: Keys, trap: bool, ledger: Ledger) -> tuple[Bools, Bools]:
    """The rows that pass the filters on place and method, and those that pass the filters on the catch."""
    places, catch = np.ones(len(keys.rows), bool), np.ones(len(keys.rows), bool)
    for name, values in keys.roles.where.items():
        passing = filters.matching(keys.rows[name], values, "series.where")
        if trap and keys.describes_catch(name):
            catch &= passing
        else:
            places &= passing
        ledger.drop("where", ~passing, filters.describe(name, values))
    return places, catch


def _apply_sampled(rows: Rows, roles: Roles, ledger: Ledger) -> Bools:
    sampled = np.ones(len(rows), bool)
    for name, values in roles.sampled.items():
        sampled &= filters.matching(rows[name], values, "series.sampled")
        ledger.drop("not_sampled", ~sampled, filters.describe(name, values))
    return sampled


def _span_words(settings: SeriesConfig) -> str:
    ends = (("from", settings.start), ("to", settings.end))
    return " ".join(f"{word} {day}" for word, day in ends if day)


def _refuse_nothing_left(source: Source, times: Times, ledger: Ledger) -> None:
    if ledger.kept.any():
        return
    if not len(times):
        raise InputError(
            f"No row of {source.title} has a date. Name the right column with --set series.date=COLUMN"
        )
    last = next(step for step in ledger.steps() if not step.rows_out)
    first_day, last_day = np.datetime_as_string(np.array([times.min(), times.max()]), unit="D")
    keys = "series.where" if last.code == "where" else "series.start or series.end"
    raise InputError(
        f"No row of {source.title} is left after keeping {last.detail}. "
        f"Its dates run from {first_day} to {last_day}. Change {keys}."
    )


def _read_value(source: Source, rows: Rows, roles: Roles, settings: SeriesConfig, used: Bools) -> Numbers:
    if settings.aggregate == "count" or not roles.value:
        missing = rows[roles.value].test(is_missing) if roles.value else ~used
        return Numbers(np.where(missing | ~used, np.nan, 1.0))
    return read_numbers(rows, roles.value, used, source.delimiters, settings.decimal, settings.replace)


def _read_effort(
    source: Source, rows: Rows, roles: Roles, settings: SeriesConfig, used: Bools, ledger: Ledger
) -> Floats | None:
    if not roles.effort:
        return None
    effort = read_numbers(rows, roles.effort, used, source.delimiters, settings.decimal, settings.replace).values
    if (effort < 0).any():
        raise InputError(
            f"Effort cannot be negative. Correct these cells:\n{rows.examples(rows[roles.effort], effort < 0)}"
        )
    ledger.drop("no_effort", ~(effort > 0), roles.effort)
    return effort
