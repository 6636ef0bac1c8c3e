"""Read a table with a row for each pool."""

from dataclasses import dataclass, replace

from reportgen.arrays import Bools
from reportgen.config.series import PoolsConfig, SeriesConfig
from reportgen.series.pools.repeats import find_pool_id, find_viruses, listed_again, names_a_pool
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
    viruses: tuple[str, ...]
    """The columns that say what each row was tested for."""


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
    pool_id = find_pool_id(source.preview, roles)
    by_id = pool_id and names_a_pool(pool_id) and settings.duplicates != "keep"
    roles = replace(roles, ids=tuple(dict.fromkeys([*roles.ids, *filter(None, [pool_id])])))
    readings = read_readings(source, roles, sizes.model_copy(update={"duplicates": "keep"}) if by_id else sizes)
    column = readings.rows[result]
    positive, negative = read_results(readings, column, pools)
    viruses = find_viruses(readings, pool_id, positive, negative, pools)
    if pool_id and by_id:
        readings.ledger.drop("retested", listed_again(readings, pool_id, viruses, positive, negative))
    readings.ledger.drop("no_result", ~(positive | negative))
    return PoolRows(readings, column, positive, pools.estimator, viruses)
