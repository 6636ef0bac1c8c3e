"""Covariates from the source itself or from a second file, gathered into the series' periods."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints, Times
from reportgen.config.series import Covariate, SeriesConfig
from reportgen.series.coverage import find_partial
from reportgen.series.grid import Grid, gather
from reportgen.series.groups import Buckets, Group
from reportgen.table import timeline
from reportgen.table.cells import fold, is_missing
from reportgen.table.columns import Rows, combine
from reportgen.table.dates import read_dates
from reportgen.table.filters import matching
from reportgen.table.guess.date_columns import guess_date
from reportgen.table.guess.joined_dates import join_date
from reportgen.table.ledger import Ledger
from reportgen.table.numbers import read_numbers
from reportgen.table.readings import Readings
from reportgen.table.source import Source


@dataclass(frozen=True)
class Measured:
    """One covariate's readings."""

    settings: Covariate
    times: Times
    values: Floats
    rows_of: dict[tuple[str, ...], Ints] | None = None
    """For a second file: its rows for each group, by the `by` columns that it shares with the source."""
    shared: tuple[str, ...] = ()

    def on(self, grid: Grid, group: Group, own_rows: Ints) -> Floats:
        if self.rows_of is not None:
            key = tuple(fold(label) for name, label in group.labels if name in self.shared)
            own_rows = self.rows_of.get(key, own_rows[:0])
        rows = own_rows[~np.isnan(self.values[own_rows])]
        times, values, aggregate = self.times[rows], self.values[rows], self.settings.aggregate
        moments, first, moment = np.unique(times, return_index=True, return_inverse=True)
        if aggregate != "count" and (values == values[first][moment]).all():
            # The day's rain, copied onto each trap's row, fell once.
            times, values = moments, values[first]
        position = grid.position(times)
        inside = (position >= 0) & (position < grid.size)
        gathered = gather(position[inside], values[inside], grid.size, aggregate)
        if inside.any() and aggregate != "count":
            times, kind = times[inside], "total" if aggregate == "sum" else "average"
            span = np.array([moments[0], moments[-1]])
            gathered[find_partial(grid, times, span, (False, False), kind, False)] = np.nan
        return gathered


def read_covariates(
    source: Source, readings: Readings, settings: SeriesConfig, collection: Ints | None
) -> dict[str, Measured]:
    found = {}
    for name, one in settings.covariates.items():
        if one.file:
            found[name] = _second_file(source.covariate_sources[one.file], name, one, readings, settings)
            continue
        used = readings.visited & ~readings.ledger.left_at("total", "whole", "coarse", "finer")
        values = _values(source, readings.rows, readings.roles.covariates[name], used, one, settings)
        if collection is not None:
            known = ~np.isnan(values)
            values = gather(collection[known], values[known], int(collection.max()) + 1, "mean")[collection]
        found[name] = Measured(one, readings.times, values)
    return found


def _values(
    source: Source, rows: Rows, name: str, used: np.ndarray, one: Covariate, settings: SeriesConfig
) -> Floats:
    if one.aggregate == "count":
        return np.where(used & ~rows[name].test(is_missing), 1.0, np.nan)
    return read_numbers(rows, name, used, source.hand, settings.decimal, settings.replace).values


def _second_file(
    source: Source, name: str, one: Covariate, readings: Readings, settings: SeriesConfig
) -> Measured:
    key = f"series.covariates.{name}"
    column = source.require(one.column or name, key)
    names = tuple(source.require(part, f"{key}.date") for part in one.date or ()) or guess_date(
        source, f"{key}.date"
    )
    shared = {by: found for by in readings.roles.by if (found := source.find(by))}
    narrowed = {found: values for by, values in readings.roles.where.items() if (found := source.find(by))}
    rows = source.read([*names, column, *shared.values(), *narrowed])
    date, implied_format = join_date(rows, names)
    dates = read_dates(date, one.date_format or implied_format, settings.every, f"{key}.date_format")
    ledger = Ledger(len(rows))
    bad_dates = timeline.drop_undated(rows, date, dates, column, [], ledger)
    timeline.refuse_bad_dates(rows, date, dates, bad_dates, f"{key}.date_format")
    for found, wanted in narrowed.items():
        ledger.drop("where", ~matching(rows[found], wanted, f"series.where, in {source.title}"))
    labels = [rows[found].folded for found in shared.values()]
    codes, examples = combine((label.codes for label in labels), len(rows))
    buckets = Buckets(codes, len(examples))
    rows_of = {tuple(fold(label.at(row)) for label in labels): buckets[code] for code, row in enumerate(examples)}
    pinned = one.model_copy(update={"date": names, "date_format": dates.format})
    return Measured(
        pinned, dates.times, _values(source, rows, column, ledger.kept, one, settings), rows_of, (*shared,)
    )
