"""Read a table with a row for each pool."""

from dataclasses import dataclass, replace

from reportgen.arrays import Bools
from reportgen.config.series import PoolsConfig, SeriesConfig
from reportgen.series.pools.results import read_results
from reportgen.table.columns import Column
from reportgen.table.guess.roles import find_roles
from reportgen.table.readings import Readings, read_readings
from reportgen.table.source import Source

PER = 1000.0


@dataclass(frozen=True)
class PoolRows:
    """Each array has an entry for each row of the source. The readings' values are the pools' sizes."""

    readings: Readings
    result: Column
    positive: Bools
    estimator: str


def as_sizes(settings: SeriesConfig, pools: PoolsConfig) -> SeriesConfig:
    """The settings under which the table reads as a list of pools' sizes, of which none is a total or a zero."""
    fixed = {"value": pools.size, "kind": "amount", "aggregate": "sum", "per": "none", "totals": "keep"}
    return settings.model_copy(update=fixed | {"sampled": settings.sampled or {}})


def read_pools(source: Source, settings: SeriesConfig, pools: PoolsConfig) -> PoolRows:
    source.require(pools.size, "series.pools.size")
    result = source.require(next(iter(pools.positive)), "series.pools.positive")
    sizes = as_sizes(settings, pools)
    # Pools have the sites, species and ids of the catches that they come from.
    roles = find_roles(source, sizes.model_copy(update={"per": "collection", "aggregate": None}))
    roles = replace(
        roles,
        labels=tuple(dict.fromkeys([*roles.labels, result])),
        catch=tuple(name for name in roles.catch if name != result),
        other_dates=(),
        one_row_a_case=True,
    )
    readings = read_readings(source, roles, sizes)
    column = readings.rows[result]
    return PoolRows(readings, column, read_results(readings, column, pools), pools.estimator)
