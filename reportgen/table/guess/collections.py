"""Find which rows are one collection, and so share its effort or denominator."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.arrays import Ints
from reportgen.config.series import PerColumn, SeriesConfig
from reportgen.questions import Answer, Question
from reportgen.table.columns import combine, count_distinct
from reportgen.table.guess.roles import Roles
from reportgen.table.guess.shape import depends, is_numeric, rough_numbers, sample_moments, spread_rows
from reportgen.table.guess.value_column import COUNT_ROWS
from reportgen.table.guess.vocabulary import (
    CATCH,
    COORDINATE,
    EFFORT,
    ILLNESS,
    POPULATION,
    TALLY,
    TESTED,
    is_bare,
    mentions,
    says,
)
from reportgen.table.keys import Keys
from reportgen.table.source import Source

AGREES = 0.9
"""Rows that have the same denominator this often have one between them."""
FEW_NIGHTS = 31
ONE_SPOT = 2e-5
"""In degrees: two metres."""
COUNTED = TALLY - {"total", "totals", "sum", "amount"}
TRAP = frozenset({"trap", "traps"})
PER_COLLECTION = Answer("the catch per collection", {"series.per": "collection", "series.kind": "amount"})


def is_trapping(roles: Roles, settings: SeriesConfig) -> bool:
    """Whether each date and site is a collection, by the config or by columns that name traps."""
    if roles.vecdyn or settings.per in ("collection", "trap_night"):
        return True
    counted = settings.kind == "amount" or (not settings.kind and says(roles.value or "") in ("amount", "tally"))
    named = any(mentions(name, TRAP) for name in roles.site)
    return counted and named and not (settings.per or settings.aggregate)


def effort_answers(source: Source, value: str | None) -> list[Answer]:
    """Dividing by each column that is named like an effort, such as `Trap Nights`."""
    return [
        Answer(f"the catch divided by {name!r}", {"series.per": {"column": name}, "series.kind": "amount"})
        for name, column in source.preview.columns.items()
        if name != value and mentions(name, EFFORT - TESTED) and is_numeric(column)
    ]


def catch_answers(source: Source, roles: Roles, settings: SeriesConfig) -> list[Answer]:
    """For a table that would be trap data, were its values known to be counts."""
    trapping = is_trapping(roles, settings.model_copy(update={"kind": "amount"}))
    return [*effort_answers(source, roles.value), PER_COLLECTION] if trapping else []


def ask_about_uneven_visits(source: Source, keys: Keys, settings: SeriesConfig, used: Ints) -> None:
    """Catches from a changing number of sites: their total follows the effort, which few would want."""
    roles, name = keys.roles, keys.roles.value or ""
    caught = mentions(name, CATCH) or (roles.species and name and _may_count_specimens(keys, name, used))
    if not (caught and roles.value) or settings.per or settings.aggregate or settings.kind:
        return
    places = [name for name in keys.shape.dimensions if name not in roles.catch]
    if np.ptp(_on_each_date(keys, places, used)):
        sites = _on_each_date(keys, roles.site or places[: len(places) == 1], used)
        rows = np.unique(keys.moment[used], return_counts=True)[1]
        sizes, noun = (sites, "sites") if np.ptp(sites) else (rows, "rows")
        raise Question(
            f"The dates have from {sizes.min():,} to {sizes.max():,} {noun}, "
            f"so the total of {name!r} rises and falls with the sampling.",
            [
                *effort_answers(source, name),
                PER_COLLECTION,
                Answer("the plain total", {"series.per": "none", "series.kind": "amount"}),
                *[COUNT_ROWS] * (not keys.shape.keyed),
            ],
        )


def _on_each_date(keys: Keys, names: Sequence[str], used: Ints) -> Ints:
    """How many combinations of these columns' labels each date has."""
    visits = used[combine([codes[used] for codes in (keys.moment, *keys.of(*names))], len(used))[1]]
    return np.unique(keys.moment[visits], return_counts=True)[1]


def _may_count_specimens(keys: Keys, name: str, used: Ints) -> bool:
    """Beside a species, small whole numbers are a catch under any name that does not say otherwise."""
    numbers = rough_numbers(keys.rows[name], spread_rows(used, 2000))
    numbers = numbers[~np.isnan(numbers)]
    counts = not says(name) and not (numbers % 1).any() and (numbers <= 3).any()
    # A lone letter may be a coordinate.
    named = (is_bare(name) and name.lower() not in ("x", "y")) or mentions(name, COUNTED)
    return bool(named or (counts and (numbers >= 0).all()))


def settle_collections(keys: Keys, settings: SeriesConfig, used: Ints) -> Roles:
    """Sort the dimensions into those that split a catch and those that tell collections apart.

    With a `per` column, `catch` is left empty if each row has a denominator of its own.
    """
    roles, used = keys.roles, sample_moments(keys.moment, used)
    if number := _collection_number(keys, used):
        within = [name for name in roles.labels if not depends(keys.of(name)[0][used], [keys.of(number)[0][used]])]
        catch = dict.fromkeys([*roles.catch, *(name for name in within if name in keys.shape.dimensions)])
        return replace(roles, catch=tuple(catch), collection=(number,))
    known = (*roles.site, *roles.method, *roles.catch, *roles.dataset)
    unknown = [name for name in _splitting(keys, used) if name not in known and not _stays_put(keys, name, used)]
    unknown = [name for name in unknown if not _restates_the_catch(keys, name, used)]
    if roles.effort:
        return _by_denominators(keys, settings, used, unknown)
    for name in sorted(unknown, key=lambda name: -len(keys.rows[name].texts)) if settings.site != () else ():
        if not _splits_visits(keys, name, used):
            continue
        if not _refines_species(keys, name, used):
            raise _which_side(keys, name, "collections")
        roles = replace(roles, catch=(*roles.catch, name))
        keys = replace(keys, roles=roles)
    unknown = [name for name in unknown if name not in roles.catch]
    # A zone is no kind of catch merely because a few traps are entered under two.
    return replace(roles, catch=(*roles.catch, *filter(keys.describes_catch, unknown)))


def _splitting(keys: Keys, used: Ints) -> list[str]:
    """The dimensions, and where those leave rows untold, any other column that recurs: the number of a trap."""
    names = list(keys.shape.dimensions)
    if not keys.roles.site:
        told = [keys.moment[used], *(codes[used] for codes in keys.of(*names))]
        recurring = (name for name in keys.roles.ids if 2 * len(keys.rows[name].texts) < len(keys.rows))
        names += [name for name in recurring if not depends(keys.of(name)[0][used], told)]
    return names


def _restates_the_catch(keys: Keys, name: str, used: Ints) -> bool:
    """`present` and `absent` only say whether the count is above zero."""
    value = keys.roles.value
    return bool(value and depends(keys.of(name)[0][used], [rough_numbers(keys.rows[value], used) > 0]))


def _stays_put(keys: Keys, name: str, used: Ints) -> bool:
    """Whether a coordinate differs within a site only in its last digits, and so tells no traps apart."""
    if not (mentions(name, COORDINATE) and is_numeric(keys.rows[name])):
        return False
    degrees = pd.Series(rough_numbers(keys.rows[name], used)).groupby(keys.site[used])
    return bool(0 < (degrees.max() - degrees.min()).max() < ONE_SPOT)


def _collection_number(keys: Keys, used: Ints) -> str | None:
    """A column with a text for each collection, which has one date, site and effort, and often several rows."""
    roles = keys.roles
    fixed = [keys.moment[used], *(codes[used] for codes in keys.of(*roles.site, *filter(None, [roles.effort])))]
    together = combine(fixed, len(used))[0]
    for name in (*roles.ids, *roles.labels):
        codes = keys.of(name)[0][used]
        several = count_distinct([codes], len(used)) < 0.98 * len(used)
        finer = not depends(codes, [keys.moment[used]])
        if several and finer and count_distinct([codes, together], len(used)) <= 1.01 * len(np.unique(codes)):
            species = keys.of(*roles.species[:1])
            if not (species and depends(species[0][used], [codes])):
                return name
    return None


def _splits_visits(keys: Keys, name: str, used: Ints) -> bool:
    """Whether the column tells apart rows that date, site, method and species do not."""
    known = [codes[used] for codes in (keys.visit, *keys.of(*keys.roles.catch))]
    told = count_distinct(known, len(used))
    return count_distinct([*known, keys.of(name)[0][used]], len(used)) > 1.02 * told


def _refines_species(keys: Keys, name: str, used: Ints) -> bool:
    """Whether a label all but tells the species or genus, as an epithet does and a trap's number cannot."""
    for taxon in keys.of(*keys.roles.species):
        pairs = pd.Series(0, [keys.of(name)[0][used], taxon[used]]).groupby(level=[0, 1]).size()
        wrong, wrong_by_chance = (
            len(used) - right for right in (pairs.groupby(level=0).max().sum(), np.bincount(taxon[used]).max())
        )
        if wrong_by_chance >= 20 and wrong < 0.25 * wrong_by_chance:
            return True
    return False


def _by_denominators(keys: Keys, settings: SeriesConfig, used: Ints, unknown: list[str]) -> Roles:
    roles = keys.roles
    assert roles.effort and isinstance(settings.per, PerColumn)
    efforts = rough_numbers(keys.rows[roles.effort], used)
    used, efforts = used[efforts > 0], efforts[efforts > 0]
    sizes = np.unique(efforts)
    people = mentions(roles.effort, POPULATION) or settings.per.kind == "level"
    given = [name for name in roles.catch if not people or name in roles.species or settings.species]
    names = list(dict.fromkeys([*roles.site, *roles.method, *roles.catch, *unknown]))
    shared = []
    for name in dict.fromkeys([*roles.catch, *unknown]):
        agreement = _agreement(
            keys, name, [other for other in names if not _follows(keys, other, name, used)], used
        )
        named = name in given or mentions(name, ILLNESS)
        if agreement is None:
            shares = named and (mentions(roles.effort, EFFORT - {"tested"}) or sizes.max(initial=0) <= FEW_NIGHTS)
        else:
            shares = agreement >= AGREES and (named or name not in roles.catch)
            # Many different denominators cannot agree by chance, but a night for every trap can.
            if shares and not named and len(sizes) <= FEW_NIGHTS and settings.site != ():
                raise _which_side(keys, name, repr(roles.effort))
        shared += [name] if shares else []
    return replace(roles, catch=tuple(shared), collection=tuple(name for name in names if name not in shared))


def _follows(keys: Keys, name: str, leader: str, used: Ints) -> bool:
    return depends(keys.of(name)[0][used], [keys.of(leader)[0][used]])


def _agreement(keys: Keys, name: str, others: list[str], used: Ints) -> float | None:
    """How often rows that differ only in this column have the same denominator; None if no rows do."""
    cells = combine([keys.moment[used], *(codes[used] for codes in keys.of(*others))], len(used))[0]
    labels, efforts = (
        np.bincount(cells[combine([cells, codes[used]], len(used))[1]])
        for codes in keys.of(name, str(keys.roles.effort))
    )
    return float(np.mean(efforts[labels > 1] == 1)) if (labels > 1).any() else None


def _which_side(keys: Keys, name: str, effort: str) -> Question:
    roles = keys.roles
    answers = [
        Answer("each is a trap or a place, whose effort adds up", {"series.site": [*roles.site, name]}),
        Answer("they split one catch, and share its effort", {"series.species": [*roles.catch, name]}),
    ]
    return Question(
        f"Rows of one date{' and site' * bool(roles.site)} differ in {name!r}, which decides how {effort} add up.",
        answers[::-1] if roles.site and not roles.species else answers,
    )
