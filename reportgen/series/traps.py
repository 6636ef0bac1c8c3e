"""Trapping effort. Collections are counted before any species is chosen, so that an empty trap counts too."""

import re
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.config.series import SeriesConfig
from reportgen.errors import InputError
from reportgen.questions import setting
from reportgen.series.groups import Buckets, Group, group_column
from reportgen.table import timeline
from reportgen.table.cells import is_missing, name_key
from reportgen.table.columns import combine
from reportgen.table.dates import read_dates
from reportgen.table.readings import Readings
from reportgen.table.spacing import day_numbers

LONGEST_SET = 366
_ZERO = re.compile(r"-?0*[.,]?0+(e[-+]?0+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Visits:
    """One group's collections, each given by one of its rows."""

    counted: Ints
    """The collections that make up the effort."""
    empty: Ints
    """Those of them without a row for this catch."""
    span: Ints
    """These and the failed ones, which show how far the record runs."""
    not_recorded: int
    """Collections left out because their datasets never record this catch."""
    no_zeros: bool
    """Whether the source records no empty trap at all."""


class Traps:
    def __init__(self, readings: Readings, settings: SeriesConfig) -> None:
        self._readings, keys = readings, readings.keys
        _refuse_unknown_traps(readings, settings)
        _refuse_negative_catch(readings, settings)
        catches = [name for name in readings.roles.by if keys.describes_catch(name)]
        places = [name for name in readings.roles.by if name not in catches]
        self._place = keys.numbered(*(group_column(readings, name).codes for name in places))
        self._catch = keys.numbered(*(group_column(readings, name).codes for name in catches))
        self.collection = keys.numbered(keys.visit, self._place) if places else keys.visit
        visited = np.flatnonzero(readings.visited)
        parts: list[np.ndarray] = [self.collection[visited], keys.dataset[visited], readings.sampled[visited]]
        self._visits = visited[combine(parts, len(visited))[1]]
        self._at_place = Buckets(self._place[self._visits], int(self._place.max()) + 1)
        wanted = np.flatnonzero(readings.catch_wanted)
        self._records = wanted[combine([self._catch[wanted], keys.dataset[wanted]], len(wanted))[1]]
        self._of_catch = Buckets(self._catch[self._records], int(self._catch.max()) + 1)
        self._selective = bool(catches) or any(map(keys.describes_catch, readings.roles.where))
        self._kept, self._unknown = readings.ledger.kept, readings.ledger.left_at("no_value", "no_effort")
        self._no_zeros = _records_no_zero(readings)
        self.per, effort = _effort(readings, settings)
        self._effort = self._by_collection(effort)

    def _by_collection(self, effort: Floats | None) -> Floats:
        amounts = np.ones(int(self.collection.max()) + 1)
        if effort is not None:
            amounts[:] = 0
            known = effort > 0
            np.maximum.at(amounts, self.collection[known], effort[known])
        return amounts

    def effort(self, rows: Ints) -> Floats:
        return self._effort[self.collection[rows]]

    def visits(self, group: Group) -> Visits:
        readings, first, dataset = self._readings, group.rows[0], self._readings.keys.dataset
        everywhere = span = self._visits[self._at_place[self._place[first]]]
        if self._selective:
            span = span[np.isin(dataset[span], dataset[self._records[self._of_catch[self._catch[first]]]])]
        made = self._one_each(span[readings.sampled[span] & (self.effort(span) > 0)])
        caught = np.isin(self.collection[made], self.collection[group.rows[self._kept[group.rows]]])
        # A collection whose catch was not written down is no zero.
        unknown = np.isin(self.collection[made], self.collection[group.rows[self._unknown[group.rows]]])
        left_out = len(self._one_each(everywhere)) - len(self._one_each(span))
        return Visits(made[caught | ~unknown], made[~caught & ~unknown], span, left_out, self._no_zeros)

    def _one_each(self, rows: Ints) -> Ints:
        return rows[np.unique(self.collection[rows], return_index=True)[1]]


def _refuse_unknown_traps(readings: Readings, settings: SeriesConfig) -> None:
    """If a date has several rows of one species and nothing tells their traps apart, its effort is unknown."""
    roles, keys, kept = readings.roles, readings.keys, readings.ledger.kept
    if roles.vecdyn or not roles.value or roles.site or settings.site is not None:
        return
    catch = (*roles.species, *roles.sex_and_stage)
    kinds = keys.numbered(keys.visit, *keys.of(*catch, *roles.by))[kept]
    if len(np.unique(kinds)) < 0.8 * len(kinds):
        taken = (*catch, *roles.date, roles.value, roles.effort)
        options = [setting("series.site", name) for name in readings.names if name not in taken][:12]
        options.append(f"each date is one collection: {setting('series.site', [])}")
        raise InputError("Which column tells the traps apart? Choose one:\n  " + "\n  ".join(options))


def _refuse_negative_catch(readings: Readings, settings: SeriesConfig) -> None:
    rows, roles = readings.rows, readings.roles
    negative = readings.ledger.kept & (readings.values < 0)
    rescaled = [name for name in roles.units if name_key(name) == "value_transform"]
    for name in rescaled:
        negative &= rows[name].test(is_missing)
    if roles.value and negative.any():
        missing = {**settings.replace, **dict.fromkeys(rows[roles.value].counts(np.flatnonzero(negative)))}
        raise InputError(
            f"A catch cannot be negative:\n{rows.examples(rows[roles.value], negative)}\n"
            f"Correct these, or if they mean missing: {setting('series.replace', missing)}"
        )


def _records_no_zero(readings: Readings) -> bool:
    if not readings.roles.value or (readings.empty_trap & readings.visited).any():
        return False
    return not readings.rows[readings.roles.value].test(_ZERO.fullmatch)[readings.visited & readings.sampled].any()


def _effort(readings: Readings, settings: SeriesConfig) -> tuple[str, Floats | None]:
    """What the catch is divided by, and each row's amount of it where that is not simply one."""
    if readings.roles.effort:
        return readings.roles.effort, readings.effort
    # Whoever names an aggregation asks for that, and not for a rate.
    if settings.per == "none" or (settings.per is None and settings.aggregate):
        return "", None
    nights = None if settings.per == "collection" else _nights(readings, settings)
    return ("collection", None) if nights is None else ("trap_night", nights)


def _nights(readings: Readings, settings: SeriesConfig) -> Floats | None:
    rows, roles, used = readings.rows, readings.roles, readings.visited & readings.sampled
    names = (roles.set_on, roles.emptied_on or (roles.date[0] if roles.set_on not in roles.date else None))
    instead = f"Fill them in, or use {setting('series.per', 'collection')}"
    days = []
    for name in names:
        absent = used & rows[name].test(is_missing) if name else used
        if not name or absent.any():
            if settings.per != "trap_night":
                return None
            found = (
                f"These rows lack one:\n{rows.examples(rows[name], absent)}\n" if name else "A column is absent. "
            )
            raise InputError(
                f"Trap-nights need a sample_start_date and an end date on every row. {found}{instead}"
            )
        dates = readings.dates if (name,) == roles.date else read_dates(rows[name], readings.dates.format, None)
        timeline.refuse_bad_dates(rows, rows[name], dates, used & np.isnat(dates.times))
        days.append(np.where(used, day_numbers(dates.times), 0))
    nights = days[1] - days[0]
    if (impossible := (nights > LONGEST_SET) | (nights < -1)).any():
        raise InputError(
            "These traps were set after they were emptied, or over a year before, so a date may be mistyped:\n"
            f"{rows.examples(rows[str(roles.set_on)], impossible)}\n"
            f"Correct them, or use {setting('series.per', 'collection')}"
        )
    return np.where(used, np.maximum(nights, 1.0), np.nan)
