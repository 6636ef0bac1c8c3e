"""Turn the source's rows into dated readings, and record what became of the rest."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, Times
from reportgen.calendars import Calendar
from reportgen.config.series import PerColumn, SeriesConfig
from reportgen.errors import InputError
from reportgen.table.cells import fold, is_missing
from reportgen.table.choosing import Chosen, choose_rows, is_positive, respelt
from reportgen.table.columns import Rows
from reportgen.table.dating import Dated, date_rows, with_shape
from reportgen.table.duplicates import repeated_elsewhere, repeated_figures, superseded
from reportgen.table.guess import placeholders
from reportgen.table.guess.kind import Nature, adds_up, find_nature
from reportgen.table.guess.naming import Naming, name_quantity
from reportgen.table.guess.respelling import refuse_totals_that_change_label
from reportgen.table.guess.roles import Roles
from reportgen.table.guess.totals import Totals, count_once
from reportgen.table.guess.zeros import ZERO
from reportgen.table.keys import Keys
from reportgen.table.ledger import Ledger
from reportgen.table.numbers import Numbers, read_numbers
from reportgen.table.registers import is_read_at_its_stamp
from reportgen.table.running import difference, find_steps
from reportgen.table.source import Source
from reportgen.table.spans import choose_grain, hold_a_level, keep_fitting, spans_by_spacing

_NINES = re.compile(r"-9{3,}([.,]0+)?|-?9{2,}[.,]9+")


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
    held: bool
    """Whether each row's level is stated to last until the next row's begins."""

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
        name, replaced = self.roles.value, self.numbers.replaced
        written = self.rows[name].test(ZERO.fullmatch) if name else np.zeros(len(self.rows), bool)
        return written if replaced is None else written | (replaced & (self.values == 0))

    @cached_property
    def empty_visits(self) -> int:
        return int((self.empty_trap & self.visited).sum())

    @cached_property
    def lists_zeros(self) -> bool:
        return bool(self.zeros[self.visited].any())


def read_readings(source: Source, roles: Roles, settings: SeriesConfig) -> Readings:
    readings = _read(source, roles, settings, register=False)
    return _read(source, roles, settings, register=True) if _is_register(readings, settings) else readings


def _is_register(readings: Readings, settings: SeriesConfig) -> bool:
    if readings.since is None or readings.spans:
        return False
    # A total that begins with its first day's amount was summed from days, and read from no meter.
    kept = readings.ledger.kept
    summed = readings.values[kept & (readings.since == readings.times)].any()
    name = str(readings.roles.value)
    units = (text for column in readings.roles.units for text in readings.rows[column].counts(kept))
    names = " ".join([name, readings.source.unit_of(name), readings.numbers.unit, settings.unit or "", *units])
    return not summed and is_read_at_its_stamp(readings.date, readings.times, names)


def _read(source: Source, roles: Roles, settings: SeriesConfig, register: bool) -> Readings:
    rows = respelt(source, source.read(*roles.columns(source)), settings)
    ledger = Ledger(len(rows))
    dated = date_rows(source, rows, roles, settings, ledger, register)
    chosen = choose_rows(source, dated, settings, ledger)
    if not dated.trap and (roles.where or roles.exclude):
        # What tells the other rows apart says nothing about the chosen ones.
        dated = replace(dated, keys=with_shape(dated.keys, ledger.kept | ledger.left_at("span")))
    keys, trap = dated.keys, dated.trap
    empty_trap = _blank_species(keys) if trap else np.zeros(len(rows), bool)
    ledger.drop("empty_trap", empty_trap)
    numbers = _read_value(source, keys, settings, ledger.kept)
    if not (dated.spans or trap) and keys.roles.value and keys.shape.keyed:
        dated = replace(dated, spans=spans_by_spacing(keys.times, numbers.values, ~np.isnan(numbers.values)))
    if held := _hold_levels(dated, numbers.values, settings, ledger):
        dated = replace(dated, spans=None)
    every = _fit_spans(dated, settings.every, ledger, ~np.isnan(numbers.values))
    _drop_duplicates(dated, numbers.values, settings, ledger)
    if (
        _may_repeat_figures(source, dated, settings)
        and (again := repeated_figures(keys, numbers.values, ledger.kept & ~np.isnan(numbers.values))).any()
    ):
        ledger.drop("repeated", again)
        dated = replace(dated, keys=(keys := with_shape(keys, ledger.kept)))
    if trap and keys.roles.species and keys.roles.value and not keys.roles.vecdyn:
        empty_trap |= _words_for_no_catch(keys, chosen, settings, ledger)

    naming = name_quantity(source, keys.roles, rows, np.flatnonzero(ledger.kept), numbers.unit)
    effort, since = _read_effort(source, keys, settings, chosen.visited & chosen.sampled), None
    if effort is not None and isinstance(settings.per, PerColumn) and settings.per.divided:
        numbers = replace(numbers, values=numbers.values * effort / settings.per.times, unit="")
    naming = replace(naming, says="level") if held and naming.says != "share" else naming
    amounts, totals = adds_up(settings, naming, trap), Totals()
    if keys.roles.value and settings.aggregate != "count" and settings.totals == "once":
        totals = count_once(keys, numbers.values, ledger, amounts, bool(settings.aggregate))
    ledger.drop("no_value", np.isnan(numbers.values))
    if totals.chosen:
        naming = name_quantity(source, keys.roles, rows, np.flatnonzero(ledger.kept), numbers.unit)
    nature = find_nature(keys, numbers.values, np.flatnonzero(ledger.kept), settings, naming, trap)
    if settings.sampled is None and keys.roles.value and not roles.vecdyn and settings.aggregate != "count":
        plain_sum = settings.aggregate == "sum" and settings.per in (None, "none")
        _refuse_placeholders(source, keys, numbers.values, np.flatnonzero(ledger.kept), nature, plain_sum, trap)
    if nature.kind == "running_total" and ledger.kept.any():
        numbers, effort, since = _differenced(source, keys, settings, ledger, numbers, effort)
        ledger.drop("opening", (since == keys.times) & register)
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
        held=held,
    )


def _blank_species(keys: Keys) -> Bools:
    if not keys.roles.species:
        return np.zeros(len(keys.rows), bool)
    return keys.rows[keys.roles.species[0]].test(lambda species: fold(species) == "blank")


def _words_for_no_catch(keys: Keys, chosen: Chosen, settings: SeriesConfig, ledger: Ledger) -> Bools:
    """Judged on all species' rows, since a failed trap is no effort for any of them."""
    column = keys.rows[str(keys.roles.value)]
    values = np.where(column.test(is_missing), np.nan, column.test(is_positive))
    if settings.sampled is None and not settings.replace:
        placeholders.refuse_blank_visits(keys, values, np.flatnonzero(chosen.visited))
    used = np.flatnonzero(chosen.visited & chosen.sampled & ~np.isnan(values))
    found = placeholders.find_no_catch(keys, values, used, settings.sampled is not None)
    ledger.drop("empty_trap", found)
    return found


def _hold_levels(dated: Dated, values: Floats, settings: SeriesConfig, ledger: Ledger) -> bool:
    added = settings.kind in ("amount", "running_total") or settings.aggregate not in (None, "mean")
    if not dated.spans or added or settings.gaps not in (None, "hold") or dated.keys.roles.effort:
        return False
    return hold_a_level(dated.spans, values, dated.keys.unit, ledger.kept & ~np.isnan(values))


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


def _may_repeat_figures(source: Source, dated: Dated, settings: SeriesConfig) -> bool:
    """Only beside a further column, since rows with nothing but a label and the figure would have no purpose."""
    roles, shape = dated.keys.roles, dated.keys.shape
    stated = dated.trap or roles.effort or settings.aggregate or settings.duplicates != "once"
    further = len(source.names) > len(roles.date) + len(shape.dimensions) + 1
    return bool(roles.value and shape.dimensions and further and not stated)


def _refuse_placeholders(
    source: Source, keys: Keys, values: Floats, used: Ints, nature: Nature, plain_sum: bool, trap: bool
) -> None:
    placeholders.refuse_zeros_of_a_status(keys, values, used, plain_sum)
    if not (keys.roles.effort or nature.kind == "running_total"):
        level = nature.kind in ("level", "share")
        placeholders.refuse_zeros_without_effort(source.preview, keys.roles, values[used], level)
        if level or not nature.kind:
            placeholders.refuse_holes(keys, values, used)
        if not trap:
            placeholders.refuse_padding(keys, values, used)


def _numbers(source: Source, keys: Keys, name: str, settings: SeriesConfig, used: Bools) -> Numbers:
    def stands_for_nothing(code: str, coded: Bools, others: Bools) -> bool:
        """The heading says so, it fills the periods that are still to come, or it is a row of nines that recurs.

        Only in a list of sales may -999 recur, as a refund.
        """
        if keys.shape.keyed and _NINES.fullmatch(code) and coded.sum() >= 3:
            return True
        declared = any(re.search(rf"(?<![\w.-]){re.escape(code)}0*(?![\d])", line) for line in source.captions)
        return declared or (code[0] == "-" and keys.times[coded].min() > keys.times[others].max())

    return read_numbers(keys.rows, name, used, source.hand, settings.decimal, settings.replace, stands_for_nothing)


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

    refuse_totals_that_change_label(keys, numbers.values, np.flatnonzero(ledger.kept), settings)
    amounts, since = difference(keys, *with_earlier(str(keys.roles.value), numbers.values))
    if effort is not None and isinstance(settings.per, PerColumn) and settings.per.kind != "level":
        efforts, rows = with_earlier(str(keys.roles.effort), effort)
        steps = find_steps(keys, efforts, rows)
        if steps.falls < 0.05 and steps.values.max(initial=0) > 3 * steps.values[steps.first].max(initial=0):
            effort = difference(keys, efforts, rows)[0]
    ledger.drop("opening", np.isnan(amounts))
    return replace(numbers, values=amounts), effort, since
