"""From a source to one series for each group, with every guess written down."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from reportgen.config.series import PerColumn, SeriesConfig
from reportgen.errors import InputError
from reportgen.questions import Question, as_yaml
from reportgen.series.assemble import Assembler
from reportgen.series.covariates import read_covariates
from reportgen.series.groups import split_groups
from reportgen.series.measure import Measure
from reportgen.series.plan import Clock, make_plan, set_clock
from reportgen.series.pools.infection import pool_assembler
from reportgen.series.pools.recognise import ask_about_pools
from reportgen.series.record import Choice
from reportgen.series.seasons import guess_season_start
from reportgen.series.series import Series
from reportgen.series.traps.visits import Traps
from reportgen.table.blocks import own_block
from reportgen.table.credits import credited
from reportgen.table.guess.combining import holds_quantities
from reportgen.table.guess.ratios import through_its_parts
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
    together: SeriesConfig | None = None
    """The settings that give the groups' rows as one series, if they can be combined."""
    subtotals: tuple[Series, ...] = ()
    total: Series | None = None

    def each(self, change: Callable[[Series], Series]) -> "Built":
        groups, subtotals = (tuple(map(change, some)) for some in (self.groups, self.subtotals))
        return replace(self, groups=groups, subtotals=subtotals, total=self.total and change(self.total))


def build_series(source: Source, settings: SeriesConfig) -> Built:
    if settings.pools:
        return _finish(pool_assembler(source, settings, settings.pools), settings)
    source = own_block(source, settings)
    ask_about_pools(source, settings)
    readings, clock = _read(source, settings)
    parts = through_its_parts(readings, settings) if not readings.trap and clock.crowding.crowded else None
    if parts is None:
        return _build(readings, clock, settings, settings)
    # A ratio whose rows have to be combined is read again, as its numerator and denominator.
    amended = SeriesConfig.model_validate(settings.model_dump(exclude_unset=True) | parts)
    try:
        return _build(*_read(source, amended), amended, settings)
    except Question as question:
        base = {f"series.{key}": value for key, value in parts.items()}
        raise Question(
            question.text, [replace(one, settings=base | one.settings) for one in question.answers]
        ) from None


def _read(source: Source, settings: SeriesConfig) -> tuple[Readings, Clock]:
    readings = read_readings(source, find_roles(source, settings), settings)
    _refuse_no_values(source, readings)
    return readings, set_clock(readings, settings)


def _build(readings: Readings, clock: Clock, settings: SeriesConfig, given: SeriesConfig) -> Built:
    source = readings.source
    traps = Traps(readings, settings) if readings.trap else None
    plan = make_plan(readings, settings, clock, traps.per if traps else readings.roles.effort or "")
    covariates = read_covariates(source, readings, settings, traps.collection if traps else None)
    return _finish(Assembler(readings, settings, plan, traps, covariates), given)


def _finish(assembler: Assembler, given: SeriesConfig) -> Built:
    readings, settings, source = assembler.readings, assembler.settings, assembler.readings.source
    groups = _assemble_all(assembler)

    explicit = _explicit(assembler, settings.season_start or guess_season_start(groups))
    choices = (
        *_choices(given, explicit),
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
    return Built(finished, explicit, source.guesses, _together(readings, explicit, groups[0].measure))


def _together(readings: Readings, settings: SeriesConfig, measure: Measure) -> SeriesConfig | None:
    # To choose some groups with `where` is not to ask for their sum.
    by, roles = readings.roles.by, replace(readings.roles, where={})
    unchosen = replace(readings, keys=replace(readings.keys, roles=roles))
    if not (by and measure.combines) or any(holds_quantities(unchosen, name) for name in by):
        return None
    return settings.model_copy(update={"by": (), "subtotals": {}, "covariates": {}})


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
    if not groups:
        raise InputError("The chosen rows are all empty traps, so series.by has no group. Change series.where.")
    return groups


def _refuse_no_values(source: Source, readings: Readings) -> None:
    if not (readings.ledger.kept.any() or readings.ledger.left_at("empty_trap").any()):
        column = readings.roles.effort if readings.ledger.left_at("no_effort").any() else readings.roles.value
        raise InputError(
            f"None of the chosen rows of {source.title} has a number in {column!r}. "
            "Check the file, or name another column with --set series.value=COLUMN"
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
        "kind": plan.measure.kind
        if readings.nature.kind and readings.roles.value and not given.aggregate
        else None,
        "aggregate": "count" if plan.line_list else None,
        "per": (plan.measure.per or "none") if readings.trap and plan.measure.kind != "level" else None,
        "gaps": plan.gaps,
    }
    if given.pools:
        found |= dict.fromkeys(["value", "kind"])
    update = {key: value for key, value in found.items() if value is not None and getattr(given, key) is None}
    if isinstance(given.per, PerColumn) and not readings.trap:
        update["per"] = given.per.model_copy(update={"kind": plan.denominator})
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
    return [Choice(key, _as_typed(value)) for key, value in guessed.items()]


def _as_typed(value: Any) -> str:
    if isinstance(value, PerColumn):
        return as_yaml(value.model_dump(exclude_defaults=True))
    return ", ".join(value) if isinstance(value, tuple) else str(value)
