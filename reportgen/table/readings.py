"""Turn the source's rows into dated readings, and record what became of the rest."""

import datetime
import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.arrays import Bools, Floats, Times
from reportgen.calendars import Calendar
from reportgen.config.series import PerColumn, SeriesConfig
from reportgen.errors import InputError
from reportgen.table import filters, timeline
from reportgen.table.cells import fold, is_missing
from reportgen.table.columns import Column, Rows
from reportgen.table.dates import Dates, read_dates
from reportgen.table.duplicates import repeated_elsewhere, superseded
from reportgen.table.guess import collections, placeholders
from reportgen.table.guess.date_parts import join_date
from reportgen.table.guess.kind import Nature, adds_up, find_nature
from reportgen.table.guess.naming import Naming, name_quantity
from reportgen.table.guess.respelling import refuse_respelt_labels
from reportgen.table.guess.roles import Roles
from reportgen.table.guess.shape import find_shape
from reportgen.table.guess.totals import Totals, count_once
from reportgen.table.guess.vocabulary import POPULATION, mentions
from reportgen.table.keys import Keys
from reportgen.table.ledger import Ledger
from reportgen.table.numbers import Numbers, read_numbers
from reportgen.table.running import difference, find_steps
from reportgen.table.source import Source
from reportgen.table.spans import ONE_DAY, Spans, choose_grain, find_spans, keep_fitting

_ZERO = re.compile(r"-?0*[.,]?0+(e[-+]?0+)?", re.IGNORECASE)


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


@dataclass(frozen=True)
class Readings(Dated, Chosen):
    """Every array has one entry for each row of the source."""

    source: Source
    ledger: Ledger
    numbers: Numbers
    empty_trap: Bools
    effort: Floats | None
    naming: Naming
    nature: Nature
    totals: Totals
    every: str | None
    """The config's period, or the one chosen among the several that the rows have."""
    since: Times | None
    """For running totals: the time of the row that each was differenced from."""

    @property
    def rows(self) -> Rows:
        return self.keys.rows

    @property
    def roles(self) -> Roles:
        return self.keys.roles

    @property
    def times(self) -> Times:
        return self.keys.times

    @property
    def values(self) -> Floats:
        return self.numbers.values

    @cached_property
    def zeros(self) -> Bools:
        """The rows that state a zero, whether or not they were chosen."""
        name = self.roles.value
        return self.rows[name].test(_ZERO.fullmatch) if name else np.zeros(len(self.rows), bool)

    @cached_property
    def empty_visits(self) -> int:
        return int((self.empty_trap & self.visited).sum())

    @cached_property
    def lists_zeros(self) -> bool:
        return bool(self.zeros[self.visited].any())


def read_readings(source: Source, roles: Roles, settings: SeriesConfig) -> Readings:
    rows = _respelt(source, source.read(*roles.columns(source)), settings)
    ledger = Ledger(len(rows))
    dated = _date_rows(rows, roles, settings, ledger)
    chosen = _choose_rows(source, dated, settings, ledger)
    if not dated.trap and (roles.where or roles.exclude):
        # What tells the other rows apart says nothing about the chosen ones.
        dated = replace(dated, keys=_with_shape(dated.keys, ledger.kept | ledger.left_at("span")))
    keys, trap = dated.keys, dated.trap
    empty_trap = _blank_species(keys) if trap else np.zeros(len(rows), bool)
    ledger.drop("empty_trap", empty_trap)
    numbers = _read_value(source, keys, settings, ledger.kept)
    every = _fit_spans(dated, settings.every, ledger, ~np.isnan(numbers.values))
    _drop_duplicates(dated, numbers.values, settings, ledger)
    if trap and keys.roles.species and keys.roles.value and not keys.roles.vecdyn:
        empty_trap |= _words_for_no_catch(keys, chosen, settings, ledger)

    naming = name_quantity(source, keys.roles, rows, np.flatnonzero(ledger.kept), numbers.unit)
    amounts, totals = adds_up(settings, naming, trap), Totals()
    if keys.roles.value and settings.aggregate != "count" and settings.totals == "once":
        totals = count_once(keys, numbers.values, ledger, amounts)
    ledger.drop("no_value", np.isnan(numbers.values))
    if totals.chosen:
        naming = name_quantity(source, keys.roles, rows, np.flatnonzero(ledger.kept), numbers.unit)
    nature = find_nature(keys, numbers.values, np.flatnonzero(ledger.kept), settings, naming, trap)
    if settings.sampled is None and keys.roles.value and settings.aggregate != "count":
        _refuse_placeholders(source, keys, numbers.values, ledger, nature)
    effort, since = _read_effort(source, keys, settings, chosen.visited & chosen.sampled), None
    if nature.kind == "running_total" and ledger.kept.any():
        numbers, effort, since = _differenced(source, keys, settings, ledger, numbers, effort)
    if effort is not None:
        ledger.drop("no_effort", ~(effort > 0), str(keys.roles.effort))
    return Readings(
        **vars(dated),
        **vars(replace(chosen, catch_wanted=chosen.catch_wanted & ~empty_trap)),
        source=source,
        ledger=ledger,
        numbers=numbers,
        empty_trap=empty_trap,
        effort=effort,
        naming=naming,
        nature=nature,
        totals=totals,
        every=every,
        since=since,
    )


def retrieval_day(source: Source) -> np.datetime64:
    """Of a download, or else today. A cached dataset may be older than the others, so the newest day counts."""
    days = [day for day in (source.origin.retrieved, *(one.retrieved for one in source.origin.credits)) if day]
    return np.datetime64(max(days) if days else datetime.date.today(), "D")


def _respelt(source: Source, rows: Rows, settings: SeriesConfig) -> Rows:
    spellings = {source.require(name, "series.respell"): some for name, some in settings.respell.items()}
    columns = {name: filters.respelt(rows[name], some) for name, some in spellings.items() if name in rows.columns}
    return replace(rows, columns=rows.columns | columns)


def _date_rows(rows: Rows, roles: Roles, settings: SeriesConfig, ledger: Ledger) -> Dated:
    date, implied_format = join_date(rows, roles.date)
    dates = read_dates(date, settings.date_format or implied_format, settings.every)
    timeline.refuse_half_dates(rows, roles.date, date)
    dates = timeline.settle_undated(rows, date, dates, roles.value, settings.undated)
    unreadable = timeline.drop_undated(rows, date, dates, roles.value, [*roles.labels, *roles.site], ledger)
    known, times = ledger.kept & ~unreadable, dates.times
    trap = collections.is_trapping(roles, settings)
    spans, other_end = (None, None) if trap else find_spans(rows, dates, roles.other_dates, known)
    if spans and (spans.are_mixed(known) or (times == spans.end)[known].all()):
        times = spans.start
    keys = Keys(rows, roles, times, pd.factorize(times.view(np.int64))[0])
    if spans:
        keys = replace(keys, moment=keys.numbered(keys.moment, pd.factorize(spans.end.view(np.int64))[0]))
    if not roles.vecdyn and known.any():
        labels = tuple(name for name in roles.labels if name != other_end)
        keys = _with_shape(replace(keys, roles=replace(roles, labels=labels)), known)
        if trap or (roles.effort and roles.value):
            keys = replace(keys, roles=collections.settle_collections(keys, settings, np.flatnonzero(known)))
            trap = trap or _are_catches(keys.roles, settings)
        else:
            collections.ask_about_uneven_visits(keys, settings, np.flatnonzero(known))
    return Dated(keys, date, dates, spans, unreadable, trap)


def _with_shape(keys: Keys, used: Bools) -> Keys:
    rows = keys.rows
    moment = keys.numbered(keys.moment, rows.file) if len(rows.files) > 1 else keys.moment
    shape = find_shape(rows, keys.roles.labels, moment, np.flatnonzero(used))
    return replace(keys, shape=replace(shape, keyed=shape.keyed and not keys.roles.one_row_a_case))


def _are_catches(roles: Roles, settings: SeriesConfig) -> bool:
    """Rows that share an effort are one collection, in which a kind without a row was not caught."""
    people = isinstance(settings.per, PerColumn) and settings.per.kind == "level"
    species = set(roles.catch) & set(roles.species) or (settings.species and roles.catch)
    return bool(species and not people and not mentions(str(roles.effort), POPULATION))


def _choose_rows(source: Source, dated: Dated, settings: SeriesConfig, ledger: Ledger) -> Chosen:
    keys, rows, has_date = dated.keys, dated.keys.rows, ledger.kept
    places, catch, excluded = _apply_filters(dated, ledger)
    timeline.refuse_bad_dates(rows, dated.date, dated.dates, dated.unreadable & places & (catch | dated.trap))
    outside = timeline.outside_span(keys.times, settings)
    ledger.drop("span", outside, _span_words(settings))
    if keys.roles.value and not settings.end:
        valued = ~rows[keys.roles.value].test(is_missing) | dated.trap
        to_come = timeline.still_to_come(keys.times, has_date & ~dated.unreadable, valued, retrieval_day(source))
        ledger.drop("to_come", to_come)
        outside |= to_come
    within = has_date & ~dated.unreadable & ~outside
    _refuse_nothing_left(source, keys.times[has_date & ~dated.unreadable], ledger)
    unlisted_is_zero = (settings.gaps or ("keep" if keys.roles.value else "zero")) == "zero"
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
        places &= ~found | (keys.rows[roles.value].test(_is_positive) if worked and roles.value else False)
        ledger.drop("exclude", found, filters.describe(name, values))
    return places, catch, excluded


def _is_positive(text: str) -> bool:
    return text[:1] != "-" and any(digit in text for digit in "123456789")


def _blank_species(keys: Keys) -> Bools:
    if not keys.roles.species:
        return np.zeros(len(keys.rows), bool)
    return keys.rows[keys.roles.species[0]].test(lambda species: fold(species) == "blank")


def _words_for_no_catch(keys: Keys, chosen: Chosen, settings: SeriesConfig, ledger: Ledger) -> Bools:
    """Judged on all species' rows, since a failed trap is no effort for any of them."""
    column = keys.rows[str(keys.roles.value)]
    values = np.where(column.test(is_missing), np.nan, column.test(_is_positive))
    used = np.flatnonzero(chosen.visited & chosen.sampled & ~np.isnan(values))
    found = placeholders.find_no_catch(keys, values, used, settings.sampled is not None)
    ledger.drop("empty_trap", found)
    return found


def _fit_spans(dated: Dated, every: str | None, ledger: Ledger, valued: Bools) -> str | None:
    spans = dated.spans
    if spans and not every and spans.are_mixed(valued):
        every = choose_grain(spans, dated.keys.unit, valued)
    if spans and every:
        keep_fitting(spans, Calendar(every), dated.keys.unit, ledger, valued)
    return every


def _drop_duplicates(dated: Dated, values: Floats, settings: SeriesConfig, ledger: Ledger) -> None:
    if settings.duplicates == "latest":
        ledger.drop("superseded", superseded(dated.keys, ledger.kept & ~np.isnan(values), dated.trap))
    elif settings.duplicates == "once" and dated.keys.dataset.any():
        used = ledger.kept if dated.trap else ledger.kept & ~np.isnan(values)
        ledger.drop("duplicate", repeated_elsewhere(dated.keys, values, used, dated.trap))


def _refuse_placeholders(source: Source, keys: Keys, values: Floats, ledger: Ledger, nature: Nature) -> None:
    used = np.flatnonzero(ledger.kept)
    placeholders.refuse_zeros_of_a_status(keys, values, used)
    if not (keys.roles.vecdyn or keys.roles.effort or nature.kind == "running_total"):
        level = nature.kind in ("level", "share")
        placeholders.refuse_zeros_without_effort(source.preview, str(keys.roles.value), values[used], level)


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


def _numbers(source: Source, keys: Keys, name: str, settings: SeriesConfig, used: Bools) -> Numbers:
    def stands_for_nothing(code: str, coded: Bools, others: Bools) -> bool:
        """The heading says so, or it fills the cells of the periods that are still to come."""
        declared = any(re.search(rf"(?<![\w.-]){re.escape(code)}0*(?![\d])", line) for line in source.captions)
        return declared or (code[0] == "-" and keys.times[coded].min() > keys.times[others].max())

    return read_numbers(
        keys.rows, name, used, source.delimiters, settings.decimal, settings.replace, stands_for_nothing
    )


def _read_value(source: Source, keys: Keys, settings: SeriesConfig, used: Bools) -> Numbers:
    name = keys.roles.value
    if settings.aggregate == "count" or not name:
        missing = keys.rows[name].test(is_missing) if name else ~used
        return Numbers(np.where(missing | ~used, np.nan, 1.0))
    return _numbers(source, keys, name, settings, used)


def _read_effort(source: Source, keys: Keys, settings: SeriesConfig, used: Bools) -> Floats | None:
    if not (name := keys.roles.effort):
        return None
    effort = _numbers(source, keys, name, settings, used).values
    if (effort < 0).any():
        examples = keys.rows.examples(keys.rows[name], effort < 0)
        raise InputError(f"Effort cannot be negative. Correct these cells:\n{examples}")
    return effort


def _differenced(
    source: Source, keys: Keys, settings: SeriesConfig, ledger: Ledger, numbers: Numbers, effort: Floats | None
) -> tuple[Numbers, Floats | None, Times]:
    """Rows before `start` still say where each unit stood. Tests run up with the cases that they find."""
    earlier = ledger.left_at("span") & np.isin(keys.unit, keys.unit[ledger.kept])
    earlier &= keys.times < np.datetime64(settings.start or "NaT", "s")

    def with_earlier(name: str, values: Floats) -> tuple[Floats, np.ndarray]:
        values = np.where(earlier, _numbers(source, keys, name, settings, earlier).values, values)
        return values, np.flatnonzero((ledger.kept | earlier) & ~np.isnan(values))

    amounts, since = difference(keys, *with_earlier(str(keys.roles.value), numbers.values))
    if effort is not None and isinstance(settings.per, PerColumn) and settings.per.kind != "level":
        efforts, rows = with_earlier(str(keys.roles.effort), effort)
        steps = find_steps(keys, efforts, rows)
        if steps.falls < 0.05 and steps.values.max(initial=0) > 3 * steps.values[steps.first].max(initial=0):
            effort = difference(keys, efforts, rows)[0]
    ledger.drop("opening", np.isnan(amounts))
    return replace(numbers, values=amounts), effort, since
