"""Gather one group's readings into periods: totals, effort, gaps and the status of each period."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, Times
from reportgen.config.series import SeriesConfig
from reportgen.series.amounts import Amounts, partly_spanned, shares_of_rows
from reportgen.series.breakdowns import break_down, site_names, species_names
from reportgen.series.covariates import Measured
from reportgen.series.coverage import SECOND, WHOLE_TOTAL, find_partial, lacking_units, scheduled, usual_rows
from reportgen.series.denominators import once_for_each_denominator, population_of_sites
from reportgen.series.grid import Grid, gather
from reportgen.series.groups import Group
from reportgen.series.held import held_means
from reportgen.series.intervals import are_counts, catch_interval
from reportgen.series.labels import default_label, default_title
from reportgen.series.measure import Measure
from reportgen.series.notices import row_notices
from reportgen.series.plan import Plan
from reportgen.series.record import About, Notice
from reportgen.series.series import Breakdown, Fieldwork, Series, SiteMix, Status
from reportgen.series.site_mix import find_site_mix
from reportgen.series.traps.fieldwork import Collections
from reportgen.series.traps.visits import Traps, Visits
from reportgen.series.traps.zeros import zero_notices
from reportgen.table import filters
from reportgen.table.columns import Column
from reportgen.table.guess.collections import TRAP
from reportgen.table.guess.units import stated_unit
from reportgen.table.guess.vocabulary import CATCH, mentions
from reportgen.table.guess.zeros import SMALL
from reportgen.table.readings import Readings
from reportgen.table.spans import ONE_DAY


@dataclass(frozen=True)
class Assembler:
    """What all groups share."""

    readings: Readings
    settings: SeriesConfig
    plan: Plan
    traps: Traps | None
    covariates: dict[str, Measured]

    @cached_property
    def _kept(self) -> Bools:
        return self.readings.ledger.kept

    @cached_property
    def _without_value(self) -> Bools:
        return self.readings.ledger.left_at("no_value")

    @cached_property
    def _sites(self) -> Column | None:
        return site_names(self.readings)

    @cached_property
    def _stated_unit(self) -> str:
        roles, measure = self.readings.roles, self.plan.measure
        plain = roles.value and not (roles.vecdyn or measure.per or measure.aggregate == "count")
        return stated_unit(self.readings.source, roles, self.readings.naming.text) if plain else ""

    @cached_property
    def _species(self) -> Column | None:
        return species_names(self.readings)

    def series(self, group: Group) -> Series:
        kept = group.rows[self._kept[group.rows]]
        visits = self.traps.visits(group) if self.traps else None
        seen = visits.span if visits else group.rows[self._seen[group.rows]]
        shared, empty = (kept, visits.empty) if visits else once_for_each_denominator(self.readings, kept)
        span = self._span(np.r_[seen, empty])
        grid = Grid.spanning(self.plan.calendar, span)
        caught = self._caught(grid, kept)
        totals = self._with_zeros(grid, caught, empty)
        efforts = self._efforts(grid, visits.counted if visits else shared)
        total = gather(totals.period, totals.amount, grid.size, self._adding)
        total[unlisted := self._unlisted(grid, seen, total)] = 0
        effort = np.nan_to_num(gather(efforts.period, efforts.amount, grid.size, "sum")) if efforts else None
        times = self.plan.measure.times
        value = total if effort is None else total / (np.where(effort > 0, effort, np.nan) / times)
        held = self.plan.gaps == "hold" and len(kept)
        value, partial = self._held(grid, group) if held else (value, self._partial(grid, group, totals, span))
        value, status, filled = self._fill(grid, value, partial, seen)
        rows = np.bincount(caught.period, minlength=grid.size)
        measured = visits.counted if visits else seen
        covariates = {name: one.on(grid, group, measured) for name, one in self.covariates.items()}
        notices = (
            *(zero_notices(self.readings, kept, visits, self._species) if visits else ()),
            *row_notices(self.readings, self.plan, group.rows, kept, visits),
            *self._extra_rows(grid, rows, len(caught.rows) - len(kept)),
            *[Notice("unlisted_zero", int(unlisted.sum()))] * bool(unlisted.any()),
            *self._gap_notices(filled, status, covariates),
        )
        measure = self._measure(kept)
        rate = effort is not None and bool(measure.per)
        low, high = self._interval(efforts, kept, grid.size) if efforts and rate else (None, None)
        return Series(
            *(grid.calendar, grid.first, value, status, rows, self._about(group, kept, measure, notices), measure),
            effort=effort if rate else None,
            total=np.where(filled & (value == 0), 0, total) if rate else None,
            covariates=covariates,
            breakdowns=tuple(self._breakdowns(totals, caught, efforts, effort)),
            site_mix=self._site_mix(grid, totals, efforts),
            low=low,
            high=high,
            fieldwork=self._fieldwork(grid, visits, group, caught, measure) if visits else None,
            only_species=self._only_species(kept),
        )

    def _held(self, grid: Grid, group: Group) -> tuple[Floats, Bools]:
        """The last level lasts to the end of its period, or as much of that as has passed."""
        rows = group.rows[(self._kept | self._without_value)[group.rows]]
        times, stated = self.plan.times[rows], self.settings.end
        last = np.datetime64(stated) if stated and self._ends_as_stated else self.plan.today
        end = max(last + ONE_DAY, times.max() + SECOND)
        return held_means(grid, times, self.readings.values[rows], self.readings.keys.unit[rows], end)

    def _interval(self, efforts: Amounts, kept: Ints, size: int) -> tuple[Floats | None, Floats | None]:
        """Only a catch that was counted in collections is a sample. Sales per hour are simply what they were."""
        if self.plan.measure.kind != "amount" or not (self.traps or self._each_row_is_a_catch):
            return None, None
        catch = self.traps.catch(efforts.rows, kept) if self.traps else self.readings.values[efforts.rows]
        if not are_counts(catch):
            return None, None
        low, high = catch_interval(efforts.period, catch, efforts.amount / self.plan.measure.times, size)
        return (None, None) if np.isnan(low).all() else (low, high)

    @property
    def _each_row_is_a_catch(self) -> bool:
        roles, plan = self.readings.roles, self.plan
        named = mentions(roles.value or "", CATCH) or any(mentions(name, TRAP) for name in roles.site)
        return named and not (roles.catch or plan.per_head or plan.spans)

    def _only_species(self, kept: Ints) -> str:
        found = self._species.counts(kept) if self._species and self.traps else {}
        return next(iter(found)) if len(found) == 1 else ""

    def _fieldwork(
        self, grid: Grid, visits: Visits, group: Group, caught: Amounts, measure: Measure
    ) -> Fieldwork | None:
        assert self.traps
        collections = Collections(self.readings, self.plan, self.traps, grid, visits, group.rows, caught)
        return collections.fieldwork(measure, self._sites, self._species)

    def _site_mix(self, grid: Grid, totals: Amounts, efforts: Amounts | None) -> SiteMix | None:
        """Where no row means zero, a site without one was not left out."""
        if not self._sites or self._adding not in ("sum", "mean") or self.plan.sparse:
            return None
        return find_site_mix(self._sites, totals, efforts, self.plan.measure, grid.size, bool(self.traps))

    @cached_property
    def _seen(self) -> Bools:
        return self.readings.visited & ~self.readings.ledger.left_at("coarse", "finer", "whole")

    @property
    def _adding(self) -> str:
        """A counted row has the value 1, and a collection without one the value 0."""
        return "sum" if self.plan.measure.aggregate == "count" else self.plan.measure.aggregate

    @property
    def _absent_is_zero(self) -> bool:
        return self.plan.gaps == "zero"

    @property
    def _is_stock(self) -> bool:
        """A level that adds over places, such as beds."""
        return self.plan.measure.kind == "level" and self._adding == "sum" and not self.plan.measure.per

    @property
    def _is_total(self) -> bool:
        """Whether a period that lacks some of its time falls short."""
        return self._adding == "sum" and not self._is_stock and (not self.plan.measure.per or self.plan.per_head)

    def _span(self, seen: Ints) -> Times:
        """The first and last moment that the data covers. Where no row means zero, that is the whole source's."""
        plan, settings = self.plan, self.settings
        times = plan.moments if plan.sparse or not len(seen) else plan.times[seen]
        span = np.array([times.min(), times.max()])
        if plan.spans and len(rows := seen[self._kept[seen]]):
            span = np.array(
                [min(span[0], plan.spans.start[rows].min()), max(span[1], plan.spans.end[rows].max() - SECOND)]
            )
        if settings.start:
            span[0] = min(span[0], np.datetime64(settings.start)) if plan.offset is not None else settings.start
        if settings.end and self._ends_as_stated:
            span[1] = max(span[1], np.datetime64(settings.end) + ONE_DAY - SECOND)
        return span

    @property
    def _ends_as_stated(self) -> bool:
        """No data covers days that have not come, whatever `end` says."""
        return self.settings.end is not None and bool(np.datetime64(self.settings.end) <= self.plan.today)

    def _caught(self, grid: Grid, kept: Ints) -> Amounts:
        plan, values = self.plan, self.readings.values
        if plan.spans and self._is_total:
            shares = shares_of_rows(grid, plan.spans, kept)
            return replace(shares, amount=shares.amount * values[shares.rows])
        amounts = Amounts(kept, grid.position(plan.times[kept]), values[kept])
        return amounts.over_dates(self.readings.keys.moment, grid.size) if self._is_stock else amounts

    def _with_zeros(self, grid: Grid, caught: Amounts, empty: Ints) -> Amounts:
        """The readings, followed by the zeros that empty collections imply."""
        if not len(empty):
            return caught
        period = np.r_[caught.period, grid.position(self.plan.times[empty])]
        return Amounts(np.r_[caught.rows, empty], period, np.r_[caught.amount, np.zeros(len(empty))])

    def _unlisted(self, grid: Grid, seen: Ints, total: Floats) -> Bools:
        """The periods of a tally in which only other places have rows. Between large counts they stay gaps."""
        unlisted, counted = np.zeros(grid.size, bool), np.flatnonzero(total > 0)
        if not (self.plan.tally and len(counted)):
            return unlisted
        periods = grid.position(self.plan.moments)
        unlisted[periods[(periods >= 0) & (periods < grid.size)]] = True
        unlisted[grid.position(self.plan.times[seen])] = False
        after = np.searchsorted(counted, np.arange(grid.size))
        beside = total[counted[np.clip([after - 1, after], 0, len(counted) - 1)]]
        return unlisted & (beside.min(0) < SMALL)

    def _efforts(self, grid: Grid, rows: Ints) -> Amounts | None:
        """`rows` has one row for each collection or denominator."""
        plan, effort = self.plan, self.readings.effort
        period = grid.position(plan.times[rows])
        if self.traps and plan.measure.per:
            return Amounts(rows, period, self.traps.effort(rows))
        if effort is None:
            return None
        if plan.per_head and plan.line_list:
            return population_of_sites(self.readings, grid, rows, period)
        if plan.spans and self._is_total:
            shares = shares_of_rows(grid, plan.spans, rows)
            rows, period = shares.rows, shares.period
        efforts = Amounts(rows, period, effort[rows])
        return efforts.over_dates(self.readings.keys.moment, grid.size) if plan.per_head else efforts

    def _partial(self, grid: Grid, group: Group, totals: Amounts, span: Times) -> Bools:
        plan, adds = self.plan, self._is_total
        if plan.spans:
            partial = partly_spanned(grid, plan.spans, np.unique(totals.rows), adds)
        else:
            partial = self._lacking_readings(grid, group, totals, span)
        keys = self.readings.keys
        if (
            (adds or self._is_stock)
            and keys.shape.keyed
            and plan.crowding.pooled
            and not (self._absent_is_zero or self.traps)
        ):
            least = SMALL if plan.sparse else 0
            partial |= lacking_units(totals.period, keys.unit[totals.rows], totals.amount, grid.size, least)
        if self.readings.since is not None:
            partial |= self._holding_earlier_amounts(grid, totals, self.readings.since)
        if self.readings.unfinished is not None:
            partial[totals.period[self.readings.unfinished[totals.rows]]] = True
        if adds and not self.settings.end and not (grid.calendar.subdaily or grid.calendar.years):
            partial |= self._not_over(grid)
        return partial

    def _not_over(self, grid: Grid) -> Bools:
        """A file that was saved in the middle of its last week holds only half of it, however late it is read."""

        def running_on(day: np.datetime64) -> Bools:
            return (grid.edges[1:] > day + ONE_DAY) & (grid.edges[:-1] < day + 2 * ONE_DAY)

        running = running_on(self.plan.today)
        if saved := max((file.saved for file in self.readings.rows.files if file.saved), default=None):
            running[-1] |= running_on(np.datetime64(saved))[-1]
        return running

    def _lacking_readings(self, grid: Grid, group: Group, totals: Amounts, span: Times) -> Bools:
        plan, adds = self.plan, self._is_total
        whole_dates = self._is_stock and not plan.crowding.over_time
        kind = "total" if adds or whole_dates else "rate" if self.traps else "average"
        stated = (self.settings.start is not None, self._ends_as_stated)
        # Traps and cases come when they come: a day without one is not a missing reading.
        unscheduled = self._absent_is_zero or plan.line_list or bool(self.traps)
        times = plan.times[totals.rows]
        if (plan.line_list and not self.traps) or plan.tally:
            times = plan.moments[(plan.moments >= span[0]) & (plan.moments <= span[1])]
        partial = find_partial(grid, times, span, stated, kind, unscheduled)
        blank = group.rows[self._without_value[group.rows]]
        # On a schedule, a blank cell is one more missing reading, or the Sunday on which the shop is shut.
        if adds and len(blank) and not self._absent_is_zero and not scheduled(grid, times):
            lost = np.bincount(grid.position(plan.times[blank]), minlength=grid.size)
            due = lost + np.bincount(totals.period, minlength=grid.size)
            # A region that is always blank is not missed.
            partial |= lost - np.median(lost[due > 0]) > (1 - WHOLE_TOTAL) * due
        return partial

    def _holding_earlier_amounts(self, grid: Grid, totals: Amounts, since: Times) -> Bools:
        """After a gap, a running total's step holds all that came during the gap."""
        late = totals.period - grid.position(since[totals.rows]) > 1
        sizes, lumps = (np.bincount(totals.period, abs(totals.amount) * some, grid.size) for some in (True, late))
        return lumps > (1 - WHOLE_TOTAL) * sizes

    def _fill(self, grid: Grid, value: Floats, partial: Bools, seen: Ints) -> tuple[Floats, Ints, Bools]:
        """The values with gaps filled as the config says, each period's status, and the periods filled."""
        plan, gap = self.plan, np.isnan(value)
        known = np.flatnonzero(~gap & ~partial)
        if plan.gaps == "zero":
            if plan.events:
                gap[grid.position(plan.times[seen[~self.readings.sampled[seen]]])] = False
            value = np.where(gap, 0.0, value)
        elif plan.gaps == "interpolate" and len(known):
            gap[: known[0]] = gap[known[-1] :] = False
            value = np.where(gap, np.interp(np.arange(grid.size), known, value[known]), value)
        else:
            gap[:] = False
        # In a list of events, a period without a row is an observed zero.
        invented = gap & (not plan.events or plan.gaps != "zero")
        cases = {Status.NOT_SAMPLED: np.isnan(value), Status.FILLED: invented, Status.PARTIAL: partial}
        return value, np.select(list(cases.values()), list(map(int, cases)), int(Status.OBSERVED)), gap

    def _gap_notices(self, filled: Bools, status: Ints, covariates: dict[str, Floats]) -> Iterator[Notice]:
        if self.plan.gaps == "hold":
            yield Notice("held")
        if count := int(filled.sum()):
            if self.plan.gaps == "interpolate":
                yield Notice("interpolated", count)
            else:
                yield Notice("line_list" if self.plan.events else "filled_zero", count)
        for name, values in covariates.items():
            if count := int((np.isnan(values) & (status == Status.OBSERVED)).sum()):
                yield Notice("covariate_gaps", count, name)

    def _extra_rows(self, grid: Grid, rows: Ints, divided: int) -> Iterator[Notice]:
        """In a table of one row a period, a second row is often a correction or a slip."""
        if self.plan.spans or self.plan.gaps == "hold":
            yield from [Notice("shared_out", divided)] if divided > 0 else []
            return
        extra = np.flatnonzero(rows > 1)
        if self.readings.roles.value and not self.traps and 0 < 10 * len(extra) <= np.count_nonzero(rows):
            yield Notice("extra_rows", len(extra), names=tuple(grid.calendar.iso(grid.first + extra[:5])))
        if self.readings.roles.value and self._adding == "sum" and not self.plan.measure.per:
            usual = usual_rows(rows)
            if usual and (last := int(rows[rows > 0][-1])) != usual and not scheduled(grid, self.plan.moments):
                yield Notice("rows_changed", last, counts=(usual,))

    def _breakdowns(
        self, totals: Amounts, caught: Amounts, efforts: Amounts | None, effort: Floats | None
    ) -> Iterator[Breakdown]:
        times = self.plan.measure.times
        exposures = efforts and replace(efforts, amount=efforts.amount / times)
        if self._sites and (sites := break_down("site", self._sites, totals, exposures, self._adding)):
            yield replace(sites, absent_is_zero=self.plan.sparse and self._adding == "sum")
        exposure = None if effort is None else effort / times
        if self._species and (species := break_down("species", self._species, caught, exposure, self._adding)):
            yield replace(species, absent_is_zero=self._adding == "sum")

    def _measure(self, kept: Ints) -> Measure:
        measure, readings = self.plan.measure, self.readings
        stated = "" if measure.aggregate == "count" else filters.one_unit(readings.rows, readings.roles, kept)
        if self.settings.unit is None and not measure.unit:
            measure = replace(measure, unit=stated or self._stated_unit)
        # The mean of collections that are densities already is no rate to its reader.
        return replace(measure, aggregate="mean", per="") if self.traps and measure.kind == "level" else measure

    def _about(self, group: Group, kept: Ints, measure: Measure, notices: tuple[Notice, ...]) -> About:
        readings, given = self.readings, self.settings.label
        label = given or default_label(readings, measure, self._species, kept if len(kept) else group.rows)
        return About(
            label=label,
            title=default_title(readings, self.plan.crowding, label, own_label=bool(given)),
            group=group.labels,
            ledger=readings.ledger.steps(group.rows),
            notices=notices,
        )
