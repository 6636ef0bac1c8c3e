"""From a source to one series for each group, with every guess written down."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.config.series import SeriesConfig
from reportgen.errors import InputError
from reportgen.series.assemble import Assembler
from reportgen.series.covariates import read_covariates
from reportgen.series.groups import split_groups
from reportgen.series.plan import make_plan
from reportgen.series.record import Choice
from reportgen.series.seasons import guess_season_start
from reportgen.series.series import Series
from reportgen.series.traps import Traps
from reportgen.table.credits import credited
from reportgen.table.guess.roles import find_roles
from reportgen.table.readings import Readings, read_readings
from reportgen.table.source import Source

MAX_CELLS = 30_000_000
"""Periods, over all groups."""


@dataclass(frozen=True)
class Built:
    groups: tuple[Series, ...]
    """One series, or with `by` one for each group, in the order of their names."""
    settings: SeriesConfig
    """The config's block with every guess made explicit."""
    source: dict[str, str]
    """The keys of `source` that were detected and are worth writing down."""


def build_series(source: Source, settings: SeriesConfig) -> Built:
    readings = read_readings(source, find_roles(source, settings), settings)
    traps = Traps(readings, settings) if readings.trap else None
    plan = make_plan(readings, settings, traps.per if traps else readings.roles.effort or "")
    covariates = read_covariates(source, readings, settings, traps.collection if traps else None)
    assembler = Assembler(readings, settings, plan, traps, covariates)
    groups = _assemble_all(assembler)
    _refuse_no_values(source, readings, groups)
    if not settings.end:
        _refuse_future_zeros(groups)

    explicit = _explicit(assembler, settings.season_start or guess_season_start(groups))
    choices = (
        *_choices(settings, explicit),
        *(Choice(f"source.{key}", value) for key, value in source.guesses.items()),
    )
    exported = readings.roles.vecdyn and source.origin.kind != "vecdyn"
    origin = credited(source, readings.rows) if exported else source.origin
    finished = tuple(
        replace(
            series,
            season_start=explicit.season_start or 1,
            about=replace(series.about, origin=origin, choices=choices),
        )
        for series in groups
    )
    return Built(finished, explicit, source.guesses)


def _assemble_all(assembler: Assembler) -> list[Series]:
    groups, cells = [], 0
    for group in split_groups(assembler.readings):
        groups.append(assembler.series(group))
        cells += len(groups[-1])
        if cells > MAX_CELLS:
            raise InputError(
                f"The groups have more than {MAX_CELLS:,} periods in all, the limit. "
                "Choose a longer period with series.every, or fewer groups with series.where."
            )
    return groups


def _refuse_no_values(source: Source, readings: Readings, groups: list[Series]) -> None:
    if not groups or not (readings.ledger.kept.any() or readings.ledger.left_at("empty_trap").any()):
        column = readings.roles.effort if readings.ledger.left_at("no_effort").any() else readings.roles.value
        raise InputError(
            f"None of the chosen rows of {source.title} has a number in {column!r}. "
            "Check the file, or name another column with --set series.value=COLUMN"
        )


def _refuse_future_zeros(groups: list[Series]) -> None:
    """A spreadsheet that is laid out for the whole year shows 0 for the months still to come."""
    soon = np.datetime64("today") + np.timedelta64(2, "D")
    future = np.concatenate(
        [series.value[series.sampled][series.starts[series.sampled] > soon] for series in groups]
    )
    if len(future) > 1 and not future.any() and any(np.nan_to_num(series.value).any() for series in groups):
        raise InputError(
            "The last periods lie in the future and hold only zeros, which would pass for the latest values. "
            "Empty those cells, or give the last day that the data covers with --set series.end=YYYY-MM-DD"
        )


def _explicit(assembler: Assembler, season_start: int) -> SeriesConfig:
    readings, plan, given = assembler.readings, assembler.plan, assembler.settings
    found: dict[str, Any] = {
        "date": readings.roles.date,
        "date_format": readings.dates.format,
        "value": readings.roles.value,
        "decimal": readings.numbers.decimal,
        "site": readings.roles.site or None,
        "every": plan.calendar.every,
        "season_start": season_start,
        "aggregate": plan.aggregate,
        "per": (plan.per or "none") if readings.trap else None,
        "gaps": plan.gaps,
    }
    update = {key: value for key, value in found.items() if value is not None and getattr(given, key) is None}
    if assembler.covariates:
        update["covariates"] = {name: one.settings for name, one in assembler.covariates.items()}
    return given.model_copy(update=update)


def _choices(given: SeriesConfig, explicit: SeriesConfig) -> list[Choice]:
    """The guesses that a reader could question. Keeping gaps and starting in January are no guesses."""
    unremarkable = {"gaps": "keep", "season_start": 1, "per": "none"}
    guessed = {
        f"series.{key}": value
        for key, value in explicit
        if getattr(given, key) is None and value is not None and value != unremarkable.get(key)
    }
    for name, one in explicit.covariates.items():
        others = {key: value for key, value in one if value != getattr(given.covariates[name], key)}
        guessed |= {f"series.covariates.{name}.{key}": value for key, value in others.items()}
    return [
        Choice(key, ", ".join(value) if isinstance(value, tuple) else str(value)) for key, value in guessed.items()
    ]
