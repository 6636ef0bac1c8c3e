"""Sum up a group's collections: as a whole, by site and by species."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import filterfalse

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, Times, numbered
from reportgen.series.amounts import Amounts
from reportgen.series.breakdowns import MOST_PARTS, break_down
from reportgen.series.grid import Grid, gather
from reportgen.series.groups import EMPTY
from reportgen.series.intervals import TAIL, are_counts, catch_interval
from reportgen.series.measure import Measure
from reportgen.series.places import locate
from reportgen.series.plan import Plan
from reportgen.series.series import Fieldwork, OwnRecord, SiteCatches, SpeciesCatch
from reportgen.series.site_mix import find_site_mix
from reportgen.series.traps.visits import Traps, Visits
from reportgen.table.cells import is_missing
from reportgen.table.columns import Column, count_distinct
from reportgen.table.guess.vocabulary import SEX_OR_STAGE, mentions
from reportgen.table.readings import Readings

MAIN_SPECIES, MAIN_SHARE = 6, 0.01
"""At most so many species get a record of their own, each with at least this share of the catch."""
MOST_KINDS = 20


@dataclass(frozen=True)
class Collections:
    readings: Readings
    plan: Plan
    traps: Traps
    grid: Grid
    visits: Visits
    rows: Ints
    """All of the group's rows."""
    caught: Amounts
    """Those that count."""

    def fieldwork(self, measure: Measure, sites: Column | None, species: Column | None) -> Fieldwork | None:
        readings, made = self.readings, self.visits.counted
        if not len(made) or (self.caught.amount < 0).any():
            return None
        days, roles = self.plan.times[made].astype("datetime64[D]"), readings.roles
        rated = measure.per or measure.kind == "level"
        return Fieldwork(
            measure=measure if rated else replace(measure, aggregate="sum", per="collection"),
            collections=len(made),
            effort=float(self.traps.effort(made).sum()),
            first=str(days.min()),
            last=str(days.max()),
            total=np.nan_to_num(gather(self.caught.period, self.caught.amount, self.grid.size, "sum")),
            site_count=count_distinct([readings.keys.site[made]], len(made)) if roles.site else 0,
            methods=self._kinds(roles.method, made),
            sexes_and_stages=self._kinds([n for n in roles.catch if mentions(n, SEX_OR_STAGE)], self.caught.rows),
            sites=self._by_site(sites) if sites else None,
            species=self._by_species(species, sites) if species else (),
        )

    def _kinds(self, names: Iterable[str], rows: Ints) -> dict[str, dict[str, int]]:
        counts = {name: self.readings.rows[name].folded.counts(rows) for name in names}
        stated = {name: {text: one[text] for text in filterfalse(is_missing, one)} for name, one in counts.items()}
        return {name: one for name, one in stated.items() if 0 < len(one) <= MOST_KINDS}

    def _efforts(self, made: Ints) -> Amounts:
        exposure = self.traps.effort(made) / self.plan.measure.times
        return Amounts(made, self.grid.position(self.plan.times[made]), exposure)

    def _by_site(self, names: Column) -> SiteCatches | None:
        made, efforts = self.visits.counted, self._efforts(self.visits.counted)
        catch = self.traps.catch(made, self.caught.rows)
        if not (cells := break_down("site", names, replace(efforts, amount=catch), efforts, "sum")):
            return None
        count, rank = len(cells.names), {name: index for index, name in enumerate(cells.names)}
        site = np.array([rank.get(name, 0) for name in names.texts])[names.codes[made]]
        interval = _uncertainty(site, catch, efforts.amount, count)
        columns = [self.readings.rows[name] for name in self.readings.roles.coordinates]
        places = locate(columns, made, site, count)
        return SiteCatches(cells, np.bincount(site), *interval, *places)

    def _by_species(self, names: Column, sites: Column | None) -> tuple[SpeciesCatch, ...]:
        """The commonest first. A catch without a name is part of the total, but no species."""
        species, texts = names.codes[self.caught.rows].astype(np.int64), names.texts
        totals = gather(species, self.caught.amount, len(texts), "sum")
        named = (
            code for code in np.flatnonzero(totals > 0) if texts[code] != EMPTY and not is_missing(texts[code])
        )
        found = sorted(named, key=lambda code: (-totals[code], texts[code]))
        if not 1 < len(found) <= MOST_PARTS:
            return ()
        of_rows, (places, first, absent) = names.codes[self.rows], self._occurrence(species, len(texts))
        own = {
            code: self._own_record(np.flatnonzero(species == code), self.rows[of_rows == code], sites)
            for code in found[:MAIN_SPECIES]
            if totals[code] >= MAIN_SHARE * np.nansum(totals)
        }
        return tuple(
            SpeciesCatch(
                texts[at], float(totals[at]), int(places[at]), str(first[at]), bool(absent[at]), own.get(at)
            )
            for at in found
        )

    def _occurrence(self, species: Ints, size: int) -> tuple[Ints, Times, Bools]:
        """For each species: at how many sites it was caught, on what day first, and whether a zero came before."""
        rows, present, site = self.caught.rows, np.flatnonzero(self.caught.amount), self.readings.keys.site
        times, (first, listed) = self.plan.times[rows].view(np.int64), np.full((2, size), np.iinfo(np.int64).max)
        np.minimum.at(first, species[present], times[present])
        np.minimum.at(listed, species, times)
        width = int(site.max()) + 1
        places = np.bincount(numbered(species[present] * width + site[rows[present]])[0] // width, minlength=size)
        return places, first.astype(self.plan.times.dtype).astype("datetime64[D]"), listed < first

    def _own_record(self, chosen: Ints, rows: Ints, sites: Column | None) -> OwnRecord:
        """What choosing one species with `where` would give. `chosen` are its entries in `caught`."""
        size = self.grid.size
        caught = Amounts(self.caught.rows[chosen], self.caught.period[chosen], self.caught.amount[chosen])
        visits = self.traps.looking_for(self.visits, rows)
        efforts = self._efforts(visits.counted)
        total, exposure = (np.nan_to_num(gather(one.period, one.amount, size, "sum")) for one in (caught, efforts))
        mix = find_site_mix(sites, caught, efforts, self.plan.measure, size, visited=True) if sites else None
        return OwnRecord(total, exposure, mix, bool(visits.not_recorded))


def _uncertainty(site: Ints, catch: Floats, effort: Floats, size: int) -> tuple[Floats, Floats, Floats]:
    """The standard error of a ratio (Cochran, 1977) and the limits, which for densities are Student's."""
    from scipy.special import stdtrit

    count = np.bincount(site)
    total, exposure = (gather(site, one, size, "sum") for one in (catch, effort))
    mean, freedom = total / exposure, np.where(count > 1, count - 1, np.nan)
    se = np.sqrt(gather(site, (catch - mean[site] * effort) ** 2, size, "sum") * count / freedom) / exposure
    if are_counts(catch):
        return se, *catch_interval(site, catch, effort, size)
    reach = -stdtrit(freedom, TAIL) * np.where(se > 1e-9 * mean, se, np.nan)
    return se, np.maximum(mean - reach, 0), mean + reach
