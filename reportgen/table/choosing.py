"""Apply the config's filters, and keep apart what they say of the catch and of the visits."""

import datetime
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Bools, Times
from reportgen.config.series import SeriesConfig
from reportgen.errors import InputError
from reportgen.table import filters, timeline
from reportgen.table.cells import is_missing
from reportgen.table.columns import Rows
from reportgen.table.dating import Dated
from reportgen.table.guess.respelling import refuse_respelt_labels
from reportgen.table.ledger import Ledger
from reportgen.table.source import Source
from reportgen.table.spans import ONE_DAY


@dataclass(frozen=True)
class Chosen:
    """What the config's filters say of each row."""

    visited: Bools
    """Rows that show a visit within the span and the chosen places, whatever was caught and whether it worked."""
    covered: Bools
    """Rows that show which times the record covers."""
    sampled: Bools
    catch_wanted: Bools
    """Rows that pass the filters on what was caught, wherever and whenever that was."""


def retrieval_day(source: Source) -> np.datetime64:
    """Of a download, or else today. A cached dataset may be older than the others, so the newest day counts."""
    days = [day for day in (source.origin.retrieved, *(one.retrieved for one in source.origin.credits)) if day]
    return np.datetime64(max(days) if days else datetime.date.today(), "D")


def respelt(source: Source, rows: Rows, settings: SeriesConfig) -> Rows:
    spellings = {source.require(name, "series.respell"): some for name, some in settings.respell.items()}
    columns = {name: filters.respelt(rows[name], some) for name, some in spellings.items() if name in rows.columns}
    return replace(rows, columns=rows.columns | columns)


def choose_rows(source: Source, dated: Dated, settings: SeriesConfig, ledger: Ledger) -> Chosen:
    keys, rows, has_date = dated.keys, dated.keys.rows, ledger.kept
    places, catch, excluded = _apply_filters(dated, ledger)
    faulty = dated.unreadable & places & (catch | dated.trap)
    timeline.refuse_bad_dates(rows, dated.date, dated.dates, faulty, parts=keys.roles.date)
    outside = timeline.outside_span(keys.times, settings)
    ledger.drop("span", outside, _span_words(settings))
    if keys.roles.value and not (settings.end or dated.trap):
        valued = ~rows[keys.roles.value].test(is_missing)
        to_come = timeline.still_to_come(keys.times, has_date & ~dated.unreadable, valued, retrieval_day(source))
        ledger.drop("to_come", to_come)
        outside |= to_come
    within = has_date & ~dated.unreadable & ~outside
    _refuse_nothing_left(source, keys.times[has_date & ~dated.unreadable], ledger)
    gaps = settings.gaps or ("keep" if keys.roles.value else "zero")
    unlisted_is_zero = gaps == "zero" or dated.omits_zeros
    if keys.roles.where or keys.roles.exclude or keys.roles.by:
        past = np.flatnonzero(within & (keys.times < retrieval_day(source) + ONE_DAY))
        refuse_respelt_labels(keys, past, settings, unlisted_is_zero or dated.trap)
    # Where no row means zero, the rows that `where` leaves out still show how far the record runs.
    covered = within & ~excluded if unlisted_is_zero and not dated.trap else within & places
    timeline.refuse_strays(rows, dated.date, keys.times, covered, settings)
    sampled = np.ones(len(rows), bool)
    for name, values in keys.roles.sampled.items():
        sampled &= filters.matching(rows[name], values, "series.sampled")
        ledger.drop("not_sampled", ~sampled, filters.describe(name, values))
    return Chosen(within & places, covered, sampled, has_date & catch)


def _apply_filters(dated: Dated, ledger: Ledger) -> tuple[Bools, Bools, Bools]:
    """The rows that pass the filters on place and method, those that pass on the catch, and the excluded."""
    keys, roles = dated.keys, dated.keys.roles
    places, catch, excluded = (np.full(len(keys.rows), start) for start in (True, True, False))
    for name, values in roles.where.items():
        passing = filters.matching(keys.rows[name], values, "series.where")
        of_catch = (dated.trap or (roles.effort and roles.catch)) and keys.describes_catch(name)
        (catch if of_catch else places)[~passing] = False
        ledger.drop("where", ~passing, filters.describe(name, values))
    for name, values in roles.exclude.items():
        found = filters.excluded(keys.rows[name], values)
        excluded |= found
        catch &= ~found
        # A trap that caught something worked, even if its catch is not wanted.
        worked = dated.trap and roles.value and keys.describes_catch(name)
        places &= ~found | (keys.rows[roles.value].test(is_positive) if worked and roles.value else False)
        ledger.drop("exclude", found, filters.describe(name, values))
    return places, catch, excluded


def is_positive(text: str) -> bool:
    return text[:1] != "-" and any(digit in text for digit in "123456789")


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
    keys = f"series.{last.code}" if last.code in ("where", "exclude") else "series.start or series.end"
    raise InputError(
        f"No row of {source.title} is left after {'leaving out' if last.code == 'exclude' else 'keeping'} "
        f"{last.detail}. Its dates run from {first_day} to {last_day}. Change {keys}."
    )
