"""Gather one group's readings into periods: totals, effort, gaps and the status of each period."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, Times
from reportgen.calendars import DAY
from reportgen.config.series import SeriesConfig
from reportgen.series.breakdowns import Amounts, break_down, site_names, species_names
from reportgen.series.covariates import Measured
from reportgen.series.coverage import WHOLE_TOTAL, find_partial, scheduled, usual_rows
from reportgen.series.denominators import once_for_each_denominator, population_of_sites
from reportgen.series.grid import Grid, gather
from reportgen.series.groups import Group
from reportgen.series.measure import Measure
from reportgen.series.notices import default_label, row_notices
from reportgen.series.plan import Plan
from reportgen.series.record import About, Notice
from reportgen.series.series import Breakdown, Series, Status
from reportgen.series.traps import Traps, Visits
from reportgen.table import filters
from reportgen.table.columns import Column, combine
from reportgen.table.guess.vocabulary import POPULATION, mentions
from reportgen.table.readings import Readings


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
    def _species(self) -> Column | None:
        return species_names(self.readings)

    @property
    def _per_head(self) -> bool:
        """A population is a level. Unlike effort, it does not add up over the dates of a period."""
        return not self.traps and mentions(self.plan.per, POPULATION)

    def series(self, group: Group) -> Series:
        kept = group.rows[self._kept[group.rows]]
        visits = self.traps.visits(group) if self.traps else None
        seen = visits.span if visits else group.rows[self.readings.visited[group.rows]]
        span = self._span(seen)
        grid = Grid.spanning(self.plan.calendar, span)
        totals, efforts = self._amounts(grid, kept, visits)
        total = gather(totals.period, totals.amount, grid.size, self._adding)
        effort = np.nan_to_num(gather(efforts.period, efforts.amount, grid.size, "sum")) if efforts else None
        value = total if effort is None else total / np.where(effort > 0, effort, np.nan)
        value, status, filled = self._fill(grid, value, self._partial(grid, group, totals, span), seen)
        rows = np.bincount(totals.period[: len(kept)], minlength=grid.size)
        measured = visits.counted if visits else seen
        covariates = {name: one.on(grid, group, measured) for name, one in self.covariates.items()}
        notices = (
            *row_notices(self.readings, self.plan, group.rows, kept, visits),
            *self._extra_rows(grid, rows),
            *self._gap_notices(filled, status, covariates),
        )
        return Series(
            *(grid.calendar, grid.first, value, status, rows, self._about(group, kept, notices)),
            measure=self._measure(kept),
            effort=effort,
            total=None if effort is None else np.where(filled & (value == 0), 0, total),
            covariates=covariates,
            breakdowns=tuple(self._breakdowns(totals, len(kept), efforts, effort)),
        )

    @property
    def _adding(self) -> str:
        """A counted row has the value 1, and a collection without one the value 0."""
        return "sum" if self.plan.aggregate == "count" else self.plan.aggregate

    @property
    def _absent_is_zero(self) -> bool:
        return self.plan.gaps == "zero"

    def _span(self, seen: Ints) -> Times:
        """The first and last moment that the data covers. Where no row means zero, that is the whole source's."""
        shared = not len(seen) or (self._absent_is_zero and not self.traps)
        times = self.plan.moments if shared else self.plan.times[seen]
        span = np.array([times.min(), times.max()])
        moved = self.plan.offset is not None
        if self.settings.start:
            span[0] = min(span[0], np.datetime64(self.settings.start)) if moved else self.settings.start
        if self.settings.end:
            span[1] = max(span[1], np.datetime64(self.settings.end, "s") + np.timedelta64(DAY - 1, "s"))
        return span

    def _amounts(self, grid: Grid, kept: Ints, visits: Visits | None) -> tuple[Amounts, Amounts | None]:
        """The readings, followed by the zeros that empty collections imply; and the effort."""
        times, effort = self.plan.times, self.readings.effort
        rows = np.r_[kept, visits.empty] if visits else kept
        values = np.r_[self.readings.values[kept], np.zeros(len(rows) - len(kept))]
        totals = Amounts(rows, grid.position(times[rows]), values)
        if visits and self.traps and self.plan.per:
            return totals, Amounts(
                visits.counted, grid.position(times[visits.counted]), self.traps.effort(visits.counted)
            )
        if effort is None:
            return totals, None
        if self._per_head and self.plan.line_list:
            return totals, population_of_sites(self.readings, grid, kept, totals.period)
        rows = once_for_each_denominator(self.readings, kept)
        period = grid.position(times[rows])
        if not self._per_head:
            return totals, Amounts(rows, period, effort[rows])
        moment = self.readings.keys.moment[rows]
        dates = np.bincount(period[combine([moment], len(rows))[1]], minlength=grid.size)
        return totals, Amounts(rows, period, effort[rows] / dates[period])

    def _partial(self, grid: Grid, group: Group, totals: Amounts, span: Times) -> Bools:
        plan = self.plan
        adds = self._adding == "sum" and (not plan.per or self._per_head)
        kind = "total" if adds else "rate" if self.traps else "average"
        stated = (self.settings.start is not None, self.settings.end is not None)
        # Traps and cases come when they come: a day without one is not a missing reading.
        unscheduled = self._absent_is_zero or plan.line_list or bool(self.traps)
        times = plan.times[totals.rows]
        if plan.line_list and not self.traps:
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

    def _fill(self, grid: Grid, value: Floats, partial: Bools, seen: Ints) -> tuple[Floats, Ints, Bools]:
        """The values with gaps filled as the config says, each period's status, and the periods filled."""
        plan, gap = self.plan, np.isnan(value)
        known = np.flatnonzero(~gap & ~partial)
        if plan.gaps == "zero":
            if plan.line_list:
                gap[grid.position(plan.times[seen[~self.readings.sampled[seen]]])] = False
            value = np.where(gap, 0.0, value)
        elif plan.gaps == "interpolate" and len(known):
            gap[: known[0]] = gap[known[-1] :] = False
            value = np.where(gap, np.interp(np.arange(grid.size), known, value[known]), value)
        else:
            gap[:] = False
        # In a line list, a period without a row is an observed zero.
        invented = gap & (not plan.line_list or plan.gaps != "zero")
        cases = {Status.NOT_SAMPLED: np.isnan(value), Status.FILLED: invented, Status.PARTIAL: partial}
        return value, np.select(list(cases.values()), list(map(int, cases)), int(Status.OBSERVED)), gap

    def _gap_notices(self, filled: Bools, status: Ints, covariates: dict[str, Floats]) -> Iterator[Notice]:
        if count := int(filled.sum()):
            if self.plan.gaps == "interpolate":
                yield Notice("interpolated", count)
            else:
                yield Notice("line_list" if self.plan.line_list else "filled_zero", count)
        for name, values in covariates.items():
            if count := int((np.isnan(values) & (status == Status.OBSERVED)).sum()):
                yield Notice("covariate_gaps", count, name)

    def _extra_rows(self, grid: Grid, rows: Ints) -> Iterator[Notice]:
        """In a table of one row a period, a second row is often a correction or a slip."""
        extra = np.flatnonzero(rows > 1)
        if self.readings.roles.value and not self.traps and 0 < 10 * len(extra) <= np.count_nonzero(rows):
            yield Notice("extra_rows", len(extra), names=tuple(grid.calendar.iso(grid.first + extra[:5])))
        if (
            self._adding == "sum"
            and self.readings.roles.value
            and not self.plan.per
            and (usual := usual_rows(rows))
        ):
            last = int(rows[rows > 0][-1])
            if last != usual and not scheduled(grid, self.plan.moments):
                yield Notice("rows_changed", last, counts=(usual,))

    def _breakdowns(
        self, totals: Amounts, real: int, efforts: Amounts | None, effort: Floats | None
    ) -> Iterator[Breakdown]:
        if self._sites and (sites := break_down("site", self._sites, totals, efforts, self._adding)):
            yield replace(sites, absent_is_zero=self._absent_is_zero and not self.traps and self._adding == "sum")
        caught = Amounts(totals.rows[:real], totals.period[:real], totals.amount[:real])
        if self._species and (species := break_down("species", self._species, caught, effort, self._adding)):
            yield replace(species, absent_is_zero=self._adding == "sum")

    def _measure(self, kept: Ints) -> Measure:
        readings, plan, settings = self.readings, self.plan, self.settings
        stated = "" if plan.aggregate == "count" else filters.one_unit(readings.rows, readings.roles, kept)
        unit = (readings.numbers.unit or stated) if settings.unit is None else settings.unit
        return Measure("amount" if self._adding == "sum" else "level", unit, plan.aggregate, plan.per)

    def _about(self, group: Group, kept: Ints, notices: tuple[Notice, ...]) -> About:
        readings, plan, settings = self.readings, self.plan, self.settings
        return About(
            label=settings.label
            or default_label(readings, plan, self._species, kept if len(kept) else group.rows),
            group=group.labels,
            ledger=readings.ledger.steps(group.rows),
            notices=notices,
        )
