"""Decide which columns are read, and what each is for."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from reportgen.config.series import PerColumn, SeriesConfig
from reportgen.errors import InputError
from reportgen.table.cells import fold, name_key
from reportgen.table.columns import Column, Rows, count_distinct
from reportgen.table.credits import CREDIT_COLUMNS
from reportgen.table.guess.date_columns import guess_date
from reportgen.table.guess.joined_dates import join_date
from reportgen.table.guess.shape import depends, is_numeric, is_whole, label_columns, spread_texts
from reportgen.table.guess.value_column import guess_value
from reportgen.table.guess.vocabulary import (
    COORDINATE,
    DATE,
    LATITUDE,
    LONGITUDE,
    SEX_OR_STAGE,
    is_identifier,
    is_method,
    is_place,
    is_quantity,
    is_species,
    mentions,
)
from reportgen.table.source import Source

SITE = ("sample_location", "sample_location_info", "sample_lat_dd", "sample_long_dd")
METHOD = ("sampling_method", "sampling_protocol", "trap_type")
TAXON = ("species", "taxon", "genus", "family", "order", "class", "phylum", "kingdom")
SEX_AND_STAGE = ("sample_sex", "sample_stage", "sex", "stage")
SCALE = ("unit_mult", "scalar_factor", "powercode")
"""The power of ten in which the values are given, in SDMX, Statistics Canada's tables and the OECD's."""
UNIT = ("sample_unit", "value_transform", "unit", "units", "currency", "uom", "unit_measure", *SCALE)
DATASET = ("datasetid", "project_identifier", "title")
PERSONAL = ("contact_name", "collection_author_name", "submittedby", "email", "contributoremail", "orcid")
Conditions = dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class Roles:
    """Columns, as the source spells them."""

    date: tuple[str, ...]
    value: str | None
    vecdyn: bool
    """Whether the source has VecDyn's columns, and the value is its catch."""
    where: Conditions
    exclude: Conditions
    sampled: Conditions
    by: tuple[str, ...]
    effort: str | None
    covariates: dict[str, str]
    """Those in the source itself."""
    site: tuple[str, ...] = ()
    species: tuple[str, ...] = ()
    """The species, and then any genus."""
    catch: tuple[str, ...] = ()
    """All that splits one collection's catch: species, sex and stage."""
    method: tuple[str, ...] = ()
    collection: tuple[str, ...] = ()
    """What else tells collections apart, beside date, site and method."""
    set_on: str | None = None
    """The day on which a trap was set."""
    emptied_on: str | None = None
    taxonomy: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    dataset: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    """Columns whose cells recur: they may split the rows, mark totals or give a status. Never shown unasked."""
    ids: tuple[str, ...] = ()
    """Columns with a text for each row or each few rows. They tell rows apart, and are never shown."""
    other_dates: tuple[str, ...] = ()
    """Columns spelt like the date, which may be the other end of each row's span."""
    coordinates: tuple[str, ...] = ()
    """The sites' latitude and longitude. Never those of a list of individuals, which may be their homes."""

    one_row_a_case: bool = False

    def columns(self, source: Source) -> tuple[list[str], list[str]]:
        """The columns that every file must have, and the others that are read."""
        needed = [*self.date, self.value, *self.where, *self.exclude, *self.sampled, *self.by, self.effort]
        needed += self.covariates.values()
        others = [*self.site, self.set_on, self.emptied_on, *self.method, *self.species, *self.catch]
        others += [*self.units, *self.dataset, *self.labels, *self.ids, *self.other_dates, *self.coordinates]
        if self.vecdyn and source.origin.kind != "vecdyn":
            others += present(source, (name for names in CREDIT_COLUMNS.values() for name in names))
        return [name for name in needed if name], [name for name in others if name]


def present(source: Source, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(source.find, names))))


def find_roles(source: Source, settings: SeriesConfig) -> Roles:
    def named(key: str, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(source.require(name, f"series.{key}") for name in names))

    def conditions(key: str, given: Mapping[str, tuple[str, ...]]) -> Conditions:
        return {source.require(name, f"series.{key}"): values for name, values in given.items()}

    value = source.require(settings.value, "series.value") if settings.value else None
    trap_dates, catch = present(source, ("sample_end_date", "sample_start_date")), source.find("sample_value")
    vecdyn = bool(trap_dates and catch and value in (None, catch))
    where, exclude = conditions("where", settings.where), conditions("exclude", settings.exclude)
    sampled, by = conditions("sampled", settings.sampled or {}), named("by", settings.by)
    site, species = named("site", settings.site or ()), named("species", settings.species or ())
    effort = source.require(settings.per.column, "series.per") if isinstance(settings.per, PerColumn) else None
    covariates = {
        name: source.require(one.column or name, "series.covariates")
        for name, one in settings.covariates.items()
        if not one.file
    }
    date = named("date", settings.date or ()) or (_trap_date(source, trap_dates) if vecdyn else guess_date(source))
    numbers = {*date, *covariates.values(), *([effort] if effort else [])}
    if vecdyn:
        _refuse_personal((*where, *exclude, *sampled, *by, *site, *species))
        value, found = catch, _vecdyn_columns(source)
    else:
        dates = join_date(source.preview, date)[0]
        if not value and settings.aggregate != "count":
            taken = {*numbers, *where, *sampled, *by, *site, *species}
            value = (source.reshaped and source.find("value")) or guess_value(source, taken, dates)
        found = _other_columns(source, settings, dates, value, {*numbers, value or ""})
        found["labels"] = tuple(sorted({*found["labels"], *where, *by, *site, *species} - {*date, value or ""}))
    if settings.site is not None:
        found["site"] = site
    if species:
        found |= {"species": species[:1], "catch": tuple(dict.fromkeys([*species, *found.get("catch", ())]))}
    found["catch"] = tuple(name for name in found.get("catch", ()) if name not in site)
    if found.get("site") and value and settings.aggregate != "count" and not found.get("one_row_a_case"):
        found["coordinates"] = _coordinates(source, found["site"])
    set_on, emptied_on = _trap_days(source)
    return Roles(
        *(date, value, vecdyn, where, exclude, sampled, by, effort, covariates),
        set_on=set_on,
        emptied_on=emptied_on,
        taxonomy=present(source, (*TAXON, *found.get("species", ()))),
        dataset=present(source, DATASET if vecdyn else DATASET[:2]),
        **found,
    )


def _trap_days(source: Source) -> tuple[str | None, str | None]:
    """The columns that say when a trap was set and emptied. A week's own start and end say neither."""
    set_on = next(iter(present(source, ("sample_start_date", "start_date", "set_date", "date_set"))), None)
    emptied_on = source.find("sample_end_date")
    for name in () if set_on or emptied_on else source.names:
        found = re.fullmatch(r"(.+)_start_date", name_key(name))
        if found and not mentions(found[1], DATE) and (end := source.find(f"{found[1]}_end_date")):
            return name, end
    return set_on, emptied_on


def _coordinates(source: Source, site: tuple[str, ...]) -> tuple[str, ...]:
    """Of several pairs, as of a study and of its samples, the one that tells the sites apart."""
    found = [[name for name in (*site, *source.names) if mentions(name, axis)] for axis in (LATITUDE, LONGITUDE)]
    return (found[0][0], found[1][0]) if all(found) and found[0][0] != found[1][0] else ()


def _trap_date(source: Source, names: tuple[str, ...]) -> tuple[str, ...]:
    """The day a trap was emptied, which VecDyn requires, unless an export has only the day it was set."""
    return names[:1] if source.has_text(names[0]) else names[-1:]


def _vecdyn_columns(source: Source) -> dict[str, Any]:
    species = present(source, TAXON[:2])[:1] + present(source, ["genus"])
    return {
        "site": (*present(source, SITE), *sorted(filter(is_place, source.names), key=fold)),
        "species": species,
        "catch": species + present(source, SEX_AND_STAGE),
        "method": present(source, METHOD),
        "units": present(source, UNIT),
    }


def _other_columns(
    source: Source, settings: SeriesConfig, date: Column, value: str | None, taken: set[str]
) -> dict[str, Any]:
    preview = source.preview
    other_dates = _spelt_like(date, [column for name, column in preview.columns.items() if name not in taken])
    labels = label_columns(preview, date.codes, taken)
    rest = [column for name, column in preview.columns.items() if name not in {*taken, *labels, *other_dates}]
    needs_ids = settings.per not in (None, "none") or len(source.tables) > 1
    ids = tuple(column.name for column in rest if needs_ids and _may_be_id(column))
    found = {"labels": labels, "ids": ids, "other_dates": other_dates if value else ()}
    # Of a table of one row a case, only what the config names may be shown.
    if _one_row_a_case(preview, date, value, settings):
        return found | {"one_row_a_case": True}

    def named(test: Callable[[str], bool]) -> tuple[str, ...]:
        return tuple(sorted((name for name in source.names if name not in taken and test(name)), key=fold))

    places = named(is_place)
    if not any(len(preview[name].texts) > 1 for name in places):
        places += tuple(name for name in _positions(source, labels) if name in labels or not places)
    visits = settings.per not in (None, "none")
    kinds = named(lambda name: is_species(name) and (name in labels or not is_numeric(preview[name])))
    species = (present(source, TAXON[:2]) or kinds)[:1]
    species += present(source, ["genus"])
    return found | {
        "site": tuple(name for name in places if visits or name in labels),
        "species": species,
        "catch": species + named(lambda name: mentions(name, SEX_OR_STAGE) and name in labels),
        "method": named(is_method),
        "units": tuple(name for name in present(source, UNIT) if name not in taken),
    }


def _positions(source: Source, labels: tuple[str, ...]) -> tuple[str, ...]:
    """The coordinates, after any column of words that names each position."""
    found, preview = present(source, sorted(COORDINATE)) or _coordinates(source, ()), source.preview
    codes = [preview[name].codes for name in found]
    worded = (preview[name] for name in labels if found and name not in found and not is_numeric(preview[name]))
    names = [
        one
        for one in worded
        if len(one.texts) > 1 and depends(one.codes, codes) and all(depends(some, [one.codes]) for some in codes)
    ]
    return (*(one.name for one in sorted(names, key=lambda one: -len("".join(one.texts)))[:1]), *found)


def _one_row_a_case(preview: Rows, date: Column, value: str | None, settings: SeriesConfig) -> bool:
    if settings.per in ("collection", "trap_night"):
        return False
    ones = value and set(preview[value].texts) <= {"1", ""} and len(date.texts) < len(preview)
    return not value or settings.aggregate == "count" or bool(ones)


def _may_be_id(column: Column) -> bool:
    return (
        not is_numeric(column) or is_identifier(column.name) or (is_whole(column) and not is_quantity(column.name))
    )


def _spelt_like(date: Column, columns: list[Column]) -> tuple[str, ...]:
    def pattern(column: Column) -> set[str]:
        return {re.sub(r"[^\W\d_]+", "a", re.sub(r"\d\d?", "9", text)) for text in spread_texts(column, 20)}

    own = pattern(date)
    return tuple(
        column.name
        for column in columns
        if pattern(column) & own - {"9", "99"}
        and not is_quantity(column.name)
        and count_distinct([date.codes, column.codes], len(date.codes)) < 1.5 * len(date.texts)
        and not (is_numeric(column) and not depends(column.codes, [date.codes]))
    )


def _refuse_personal(names: Iterable[str]) -> None:
    for name in names:
        if name_key(name) in PERSONAL:
            raise InputError(
                f"The column {name!r} holds personal data, which is kept out of reports. "
                "Choose rows by the dataset's title or id instead."
            )
