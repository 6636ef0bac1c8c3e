"""The vector index: infected insects per unit of effort, as the sum over species of catch times infection."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, take
from reportgen.errors import InputError
from reportgen.series.measure import Measure
from reportgen.series.pools.estimate import imprecise
from reportgen.series.record import About, Notice, NoticeCode
from reportgen.series.series import Breakdown, Pools, Series, Status
from reportgen.table.cells import fold

LABEL = "Vector index"
MOST_UNTESTED = 0.25
"""Of a period's catch. With more of it untested, finding no infection in the rest makes no index of 0."""
MOST_NAMES = 6


@dataclass(frozen=True)
class _Terms:
    """Arrays run by period and species. The shares that are infected are NaN where nothing was tested."""

    names: tuple[str, ...]
    catch: Floats
    share: Floats
    low: Floats
    high: Floats
    notices: tuple[Notice, ...] = ()


def vector_index(abundance: Series, infection: Series) -> Series:
    """For one group, over the periods of its catches from the season in which testing began."""
    _refuse_mismatch(abundance, infection)
    first = max(abundance.first, infection.first - int(abundance.calendar.per_year / 4))
    numbers = np.arange(min(first, abundance.first + len(abundance) - 1), abundance.first + len(abundance))
    at, tested_at = numbers - abundance.first, numbers - infection.first
    terms = _terms(abundance, infection, at, tested_at)
    caught, pools = terms.catch.sum(axis=1), _pools_at(infection, tested_at)
    untested = np.where(np.isnan(terms.share), terms.catch, 0).sum(axis=1)
    invented = (abundance.status[at] == Status.FILLED) & (abundance.value[at] > 0)
    unknown = np.isnan(abundance.value[at]) | invented | ((caught > 0) & (untested == caught))
    value = np.where(unknown, np.nan, np.nansum(terms.catch * terms.share, axis=1))
    partial = (abundance.status[at] == Status.PARTIAL) | ((value == 0) & (untested > MOST_UNTESTED * caught))
    status = np.select([unknown, partial], [int(Status.NOT_SAMPLED), int(Status.PARTIAL)], abundance.status[at])
    low, high = _limits(terms, value, abundance, at)
    exposure, measure = take(_exposure(abundance), at), abundance.measure
    notices = (*terms.notices, *_gap_notices(unknown & (caught > 0), ~unknown & (untested > 0)))
    return Series(
        *(abundance.calendar, int(numbers[0]), value, status, abundance.rows[at] + pools.tested),
        about=_about(abundance.about, infection.about, notices),
        measure=Measure("amount", "", "sum", measure.per, measure.times, estimator=infection.measure.estimator),
        effort=exposure * measure.times,
        total=value * exposure,
        season_start=abundance.season_start,
        covariates={name: values[at] for name, values in abundance.covariates.items()},
        breakdowns=tuple(_by_species(terms, ~unknown, exposure)),
        low=low,
        high=high,
        pools=replace(pools, imprecise=imprecise(np.where(partial, np.nan, value), high, pools.insects)),
    )


def _refuse_mismatch(abundance: Series, infection: Series) -> None:
    if not infection.measure.is_infection_rate:
        raise InputError("vector_index.infection must name a measure with series.pools.")
    if abundance.effort is None or abundance.measure.kind != "amount" or abundance.pools:
        raise InputError(
            f"vector_index.abundance must name a catch per unit of effort, and {abundance.about.label!r} is none. "
            "Give that measure `per: collection` or `per: trap_night`."
        )
    if abundance.calendar != infection.calendar:
        raise InputError(
            f"The catches and the pools must have the same periods, but their {abundance.calendar.every} and "
            f"{infection.calendar.every} differ. Set series.every for both, such as epiweek."
        )


def _about(catches: About, pools: About, own: tuple[Notice, ...]) -> About:
    """The rows that it accounts for are the catches'. What either table mixes, the index may keep apart."""
    notices = (*own, *(note for note in (*catches.notices, *pools.notices) if note.code != "mixed"))
    origin = replace(catches.origin, names=tuple(dict.fromkeys([*catches.origin.names, *pools.origin.names])))
    return replace(catches, label=LABEL, title=LABEL, origin=origin, notices=notices)


def _exposure(abundance: Series) -> Floats:
    assert abundance.exposure is not None
    return abundance.exposure


def _species_of(series: Series) -> Breakdown | None:
    return next((parts for parts in series.breakdowns if parts.kind == "species"), None)


def _terms(abundance: Series, infection: Series, at: Ints, tested_at: Ints) -> _Terms:
    """Species that were never tested are no part of the index. Without species, all are taken together."""
    caught, tested, whole = _species_of(abundance), _species_of(infection), infection.measure.times
    names: tuple[str, ...] = (abundance.only_species,)
    catch = np.nan_to_num(abundance.value[at, None])
    if caught and caught.effort is not None:
        names, catch = caught.names, np.nan_to_num(_table(caught, caught.total / caught.effort, at))
    if not (tested and any(names)):
        ends = (infection.value, infection.low, infection.high)
        shares = [take(end, tested_at)[:, None] / whole for end in ends if end is not None]
        mixed = catch.any() and len(infection.sampled) and (len(names) > 1 or (tested and len(tested.names) > 1))
        together = (Notice("species_together"),) if mixed else ()
        return _Terms(("",), catch.sum(axis=1, keepdims=True), shares[0], shares[1], shares[2], together)
    assert tested.effort is not None and tested.low is not None and tested.high is not None
    pairs = _matched(names, tested.names)
    own, theirs = list(pairs), list(pairs.values())
    share, low, high = (
        _table(tested, end, tested_at)[:, theirs] / whole
        for end in (tested.total / tested.effort, tested.low, tested.high)
    )
    never_tested = [name for at, name in enumerate(names) if at not in pairs and catch[:, at].any()]
    never_caught = [name for at, name in enumerate(tested.names) if at not in theirs]
    notices = (*_naming("never_tested", never_tested), *_naming("never_caught", never_caught))
    return _Terms(tuple(names[at] for at in own), catch[:, own], share, low, high, notices)


def _naming(code: NoticeCode, species: list[str]) -> Iterator[Notice]:
    if species:
        more = [f"{len(species) - MOST_NAMES} more"] * (len(species) > MOST_NAMES)
        yield Notice(code, len(species), names=(*species[:MOST_NAMES], *more))


def _table(parts: Breakdown, values: Floats, at: Ints) -> Floats:
    """By period and part, for a run of positions that may lie outside the record."""
    table = np.full((len(at), len(parts.names)), np.nan)
    inside = (parts.period >= at[0]) & (parts.period <= at[-1])
    table[parts.period[inside] - at[0], parts.part[inside]] = values[inside]
    return table


def _matched(caught: tuple[str, ...], tested: tuple[str, ...]) -> dict[int, int]:
    """Each species' place among the tested. `CULEX PIPIENS` is `Cx. pipiens`, and `Pipiens` if no other is."""
    pairs = {
        at: place
        for at, name in enumerate(caught)
        for place, other in enumerate(tested)
        if fold(name) == fold(other)
    }
    near = [
        (at, place)
        for at, name in enumerate(caught)
        for place, other in enumerate(tested)
        if at not in pairs
        and place not in pairs.values()
        and _is_short_for(*sorted((fold(name), fold(other)), key=len))
    ]
    uses = Counter(at for at, _ in near), Counter(place for _, place in near)
    pairs |= {at: place for at, place in near if uses[0][at] == uses[1][place] == 1}
    if not pairs:
        raise InputError(
            f"No species is in both the catches ({', '.join(caught[:MOST_NAMES])}) and the pools "
            f"({', '.join(tested[:MOST_NAMES])}). If they are spelt differently, join them with series.respell."
        )
    return dict(sorted(pairs.items()))


def _is_short_for(short: str, full: str) -> bool:
    (genus, _, rest), (abridged, _, same) = full.partition(" "), short.partition(" ")
    letters = iter(genus)
    return short == rest or (bool(rest) and same == rest and all(one in letters for one in abridged.rstrip(".")))


def _limits(terms: _Terms, value: Floats, abundance: Series, at: Ints) -> tuple[Floats, Floats]:
    """The species' limits are added as independent errors, and the catch's joins them on the log scale (MOVER).

    An untested species may be as infected as the tested ones may be.
    """
    known, caught = ~np.isnan(terms.share), terms.catch.sum(axis=1)
    below, above = (
        np.sqrt(np.nansum((terms.catch * (end - terms.share)) ** 2, axis=1)) for end in (terms.low, terms.high)
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = np.maximum(value - below, 0), (value + above) * caught / (terms.catch * known).sum(axis=1)
        if abundance.low is None or abundance.high is None:
            return np.where(caught > 0, low, np.nan), high
        down, up = (
            np.nan_to_num(np.log(end[at] / abundance.value[at])) for end in (abundance.low, abundance.high)
        )
        low = np.where(value > 0, value * np.exp(-np.hypot(np.log(low / value), down)), low)
        high = np.where(value > 0, value * np.exp(np.hypot(np.log(high / value), up)), high)
    return np.where(caught > 0, low, np.nan), high


def _pools_at(infection: Series, at: Ints) -> Pools:
    assert infection.pools
    counts = vars(infection.pools).items()
    return Pools(**{name: np.nan_to_num(take(some, at)).astype(some.dtype) for name, some in counts})


def _gap_notices(waiting: Bools, in_part: Bools) -> Iterator[Notice]:
    if waiting.any():
        yield Notice("catch_untested", int(waiting.sum()))
    if in_part.any():
        yield Notice("species_untested", int(in_part.sum()))


def _by_species(terms: _Terms, known: Bools, exposure: Floats) -> Iterator[Breakdown]:
    if any(terms.names):
        each = np.where(terms.catch == 0, 0, terms.catch * terms.share)
        period, part = np.nonzero(~np.isnan(each) & (known & (exposure > 0))[:, None])
        yield Breakdown(
            "species", terms.names, period, part, each[period, part] * exposure[period], exposure[period]
        )
