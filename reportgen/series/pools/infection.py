"""Gather one group's pools into an infection rate for each period."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.config.series import PoolsConfig, SeriesConfig
from reportgen.series.assemble import Assembler
from reportgen.series.covariates import read_covariates
from reportgen.series.coverage import find_partial
from reportgen.series.grid import Grid
from reportgen.series.groups import Group
from reportgen.series.measure import Measure
from reportgen.series.notices import mixes
from reportgen.series.plan import make_plan, set_clock
from reportgen.series.pools.estimate import Prevalence, imprecise, prevalence
from reportgen.series.pools.reading import PER, PoolRows, as_sizes, read_pools
from reportgen.series.pools.repeats import refuse_several_viruses
from reportgen.series.record import Notice
from reportgen.series.series import Breakdown, Pools, Series
from reportgen.table.source import Source

MOST_NAMES = 5


def pool_assembler(source: Source, settings: SeriesConfig, config: PoolsConfig) -> "PoolAssembler":
    pools = read_pools(source, settings, config)
    readings, sizes = pools.readings, as_sizes(settings, config)
    # Pools are dated by their catch, and so take the calendar that the traps would.
    trapped = replace(readings, trap=True)
    plan = make_plan(trapped, sizes, set_clock(trapped, sizes), "")
    measure = Measure("share", settings.unit or "", "sum", "tested", PER, PER, estimator=config.estimator)
    plan = replace(plan, measure=measure, gaps="keep")
    return PoolAssembler(readings, settings, plan, None, read_covariates(source, readings, settings, None), pools)


@dataclass(frozen=True)
class PoolAssembler(Assembler):
    pools: PoolRows

    def series(self, group: Group) -> Series:
        kept, seen = group.rows[self._kept[group.rows]], group.rows[self._seen[group.rows]]
        refuse_several_viruses(self.readings, self.pools.viruses, kept)
        span = self._span(seen)
        grid = Grid.spanning(self.plan.calendar, span)
        period = grid.position(self.plan.times[kept])
        rate = self._rates(period, kept, grid.size)
        stated = (self.settings.start is not None, self._ends_as_stated)
        partial = find_partial(grid, self.plan.times[seen], span, stated, "rate", True)
        value, status, filled = self._fill(grid, PER * rate.value, partial, seen)
        counts = self._counts(grid, kept, seen, np.where(partial, np.nan, value), PER * rate.high)
        covariates = {name: one.on(grid, group, seen) for name, one in self.covariates.items()}
        notices = (
            *self._pool_notices(seen, counts),
            *mixes(self.readings, self.plan, kept),
            *self._gap_notices(filled, status, covariates),
        )
        about = self._about(group, kept, self.plan.measure, notices)
        return Series(
            *(grid.calendar, grid.first, value, status, counts.tested, about, self.plan.measure),
            effort=counts.insects.astype(float),
            total=np.where(counts.tested > 0, counts.positive, np.nan),
            covariates=covariates,
            breakdowns=tuple(self._by_species(period, kept)),
            low=PER * rate.low,
            high=PER * rate.high,
            pools=counts,
        )

    def _rates(self, cell: Ints, rows: Ints, cells: int) -> Prevalence:
        return prevalence(cell, self.readings.values[rows], self.pools.positive[rows], cells, self.pools.estimator)

    def _counts(self, grid: Grid, kept: Ints, seen: Ints, whole_values: Floats, high: Floats) -> Pools:
        def count(rows: Ints, weights: Floats | None = None) -> Ints:
            return np.bincount(grid.position(self.plan.times[rows]), weights, grid.size).astype(np.int64)

        tested, positive = count(kept), count(kept[self.pools.positive[kept]])
        insects, unused = (
            count(kept, self.readings.values[kept]),
            count(seen[self._no_result[seen] | self._no_size[seen]]),
        )
        return Pools(
            tested,
            positive,
            insects,
            (tested > 0) & (positive == tested),
            unused,
            imprecise(whole_values, high, insects),
        )

    @cached_property
    def _no_result(self) -> Bools:
        return self.readings.ledger.left_at("no_result")

    @cached_property
    def _no_size(self) -> Bools:
        return self.readings.ledger.left_at("no_size")

    def _by_species(self, period: Ints, kept: Ints) -> Iterator[Breakdown]:
        if not (self._species and len(kept)):
            return
        names, part = np.unique(np.array(self._species.texts)[self._species.codes[kept]], return_inverse=True)
        cells, cell = np.unique(period * len(names) + part, return_inverse=True)
        rate = self._rates(cell, kept, len(cells))
        thousands = np.bincount(cell, self.readings.values[kept]) / PER
        yield Breakdown(
            *("species", tuple(names.tolist()), *np.divmod(cells, len(names))),
            total=PER * rate.value * thousands,
            effort=thousands,
            low=PER * rate.low,
            high=PER * rate.high,
        )

    def _pool_notices(self, seen: Ints, counts: Pools) -> Iterator[Notice]:
        result = self.pools.result
        if len(rows := seen[self._no_result[seen]]):
            texts = dict(list(result.counts(rows).items())[:MOST_NAMES])
            yield Notice("no_result", len(rows), result.name, tuple(texts), tuple(texts.values()))
        if len(rows := seen[self._no_size[seen]]):
            places = tuple(map(self.readings.rows.place, rows[:MOST_NAMES]))
            yield Notice("no_size", len(rows), names=places, counts=(int(self.pools.positive[rows].sum()),))
        if count := int(counts.all_positive.sum()):
            yield Notice("all_positive", count)
