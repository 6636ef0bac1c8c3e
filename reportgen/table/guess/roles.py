"""Decide which columns are read, and what each is for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from reportgen.config.series import PerColumn, SeriesConfig
from reportgen.errors import InputError
from reportgen.table.cells import fold, is_missing, name_key
from reportgen.table.columns import Column
from reportgen.table.credits import CREDIT_COLUMNS
from reportgen.table.guess.date_columns import guess_date
from reportgen.table.guess.date_parts import join_date
from reportgen.table.guess.value_column import guess_value
from reportgen.table.guess.vocabulary import is_place, is_species
from reportgen.table.source import Source

SITE = ("sample_location", "sample_location_info", "sample_lat_dd", "sample_long_dd")
METHOD = ("sampling_method", "sampling_protocol", "trap_type")
TAXON = ("species", "taxon", "genus", "family", "order", "class", "phylum", "kingdom")
SEX_AND_STAGE = ("sample_sex", "sample_stage", "sex", "stage")
UNIT = ("sample_unit", "value_transform", "unit", "units", "currency")
DATASET = ("datasetid", "project_identifier", "title")
PERSONAL = ("contact_name", "collection_author_name", "submittedby", "email", "contributoremail", "orcid")
ANSWERS = {"y": "n", "yes": "no", "true": "false", "t": "f", "1": "0"}
TOTAL = re.compile(
    r"(?i)\W*(grand |sub-? ?|overall )?(totals?|totale?|sum|summe|gesamt|average|mean|all)\b.*|.*\btotals?\W*"
)


@dataclass(frozen=True)
class Roles:
    """Columns, as the source spells them."""

    date: tuple[str, ...]
    value: str | None
    vecdyn: bool
    """Whether the source has VecDyn's columns, and the value is its catch."""
    where: dict[str, tuple[str, ...]]
    sampled: dict[str, tuple[str, ...]]
    by: tuple[str, ...]
    site: tuple[str, ...]
    effort: str | None
    covariates: dict[str, str]
    """Those in the source itself."""
    set_on: str | None
    """The day on which a trap was set."""
    emptied_on: str | None
    method: tuple[str, ...]
    species: tuple[str, ...]
    sex_and_stage: tuple[str, ...]
    taxonomy: tuple[str, ...]
    units: tuple[str, ...]
    dataset: tuple[str, ...]
    labels: tuple[str, ...]
    """Other columns with few distinct texts: they may say yes or no, mark totals, or split the rows."""

    def columns(self, source: Source) -> tuple[list[str], list[str]]:
        """The columns that every file must have, and the others that are read."""
        needed = [*self.date, self.value, *self.where, *self.sampled, *self.by, self.effort]
        needed += self.covariates.values()
        others = [*self.site, self.set_on, self.emptied_on, *self.method, *self.species, *self.sex_and_stage]
        others += [*self.units, *self.dataset, *self.labels]
        if self.vecdyn and source.origin.kind != "vecdyn":
            others += present(source, (name for names in CREDIT_COLUMNS.values() for name in names))
        return [name for name in needed if name], [name for name in others if name]


def present(source: Source, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(source.find, names))))


def find_roles(source: Source, settings: SeriesConfig) -> Roles:
    def named(key: str, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(source.require(name, f"series.{key}") for name in names))

    def conditions(key: str, given: Mapping[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        return {source.require(name, f"series.{key}"): values for name, values in given.items()}

    value = source.require(settings.value, "series.value") if settings.value else None
    trap_dates, catch = present(source, ("sample_end_date", "sample_start_date")), source.find("sample_value")
    vecdyn = bool(trap_dates and catch and value in (None, catch))
    where, sampled = conditions("where", settings.where), conditions("sampled", settings.sampled or {})
    by, site = named("by", settings.by), named("site", settings.site or ())
    effort = source.require(settings.per.column, "series.per") if isinstance(settings.per, PerColumn) else None
    covariates = {
        name: source.require(one.column or name, "series.covariates")
        for name, one in settings.covariates.items()
        if not one.file
    }
    date = named("date", settings.date or ()) or (_trap_date(source, trap_dates) if vecdyn else guess_date(source))
    taken = {*date, *where, *sampled, *by, *site, *covariates.values(), *([effort] if effort else [])}
    if not value and (vecdyn or settings.aggregate != "count"):
        value = catch if vecdyn else guess_value(source, taken, join_date(source.preview, date)[0])
    if settings.site is None:
        site = _guess_site(source, vecdyn, value)
    species = present(
        source, (*TAXON[:2], *sorted(name for name in source.names if is_species(name) and name != value))
    )[:1]
    if vecdyn:
        _refuse_personal((*where, *sampled, *by, *site))
    return Roles(
        *(date, value, vecdyn, where, sampled, by, site, effort, covariates),
        set_on=next(iter(present(source, ("sample_start_date", "start_date", "set_date", "date_set"))), None),
        emptied_on=source.find("sample_end_date"),
        method=present(source, METHOD),
        species=species + present(source, ["genus"]),
        sex_and_stage=present(source, SEX_AND_STAGE),
        taxonomy=present(source, (*TAXON, *species)),
        units=tuple(name for name in present(source, UNIT) if name != value),
        dataset=present(source, DATASET if vecdyn else DATASET[:2]),
        labels=() if vecdyn else _labels(source, {*date, value or ""}),
    )


def _trap_date(source: Source, names: tuple[str, ...]) -> tuple[str, ...]:
    """The day a trap was emptied, which VecDyn requires, unless an export has only the day it was set."""
    return names[:1] if source.has_text(names[0]) else names[-1:]


def _guess_site(source: Source, vecdyn: bool, value: str | None) -> tuple[str, ...]:
    places = sorted((name for name in source.names if is_place(name) and name != value), key=fold)
    coordinates = present(source, ("lat", "latitude", "lon", "long", "lng", "longitude"))
    return (*present(source, SITE), *places) if vecdyn else tuple(places) or coordinates


def _labels(source: Source, taken: set[str]) -> tuple[str, ...]:
    def is_label(column: Column) -> bool:
        if len(column.texts) > 200:
            return False
        worded = sum(text[:1].isalpha() and not is_missing(text) for text in column.texts)
        return 2 * worded >= sum(map(bool, column.texts)) > 0 or bool(yes_and_no(column))

    columns = source.preview.columns
    return tuple(sorted((name for name in columns if name not in taken and is_label(columns[name])), key=fold))


def yes_and_no(column: Column) -> tuple[str, str] | None:
    """The two answers of a yes/no column, as it spells them."""
    if len(column.texts) > 12:
        return None
    answers = {fold(text): text for text in sorted(column.texts) if not is_missing(text)}
    pairs = ((answers[yes], answers[no]) for yes, no in ANSWERS.items() if yes in answers and no in answers)
    return next(pairs, None) if len(answers) <= 3 else None


def _refuse_personal(names: Iterable[str]) -> None:
    for name in names:
        if name_key(name) in PERSONAL:
            raise InputError(
                f"The column {name!r} holds personal data, which is kept out of reports. "
                "Choose rows by the dataset's title or id instead."
            )
