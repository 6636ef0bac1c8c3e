"""The tables that a run writes as CSV files."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from reportgen.analysis.findings.forecast import Forecast
from reportgen.analysis.findings.models import Fit
from reportgen.analysis.findings.whole import Findings
from reportgen.arrays import Floats
from reportgen.series.series import Series, Status

Table = dict[str, Any]
"""Columns by name, as lists or arrays."""
FORECAST_COLUMNS = ("date", "forecast", "lo80", "hi80", "lo95", "hi95")


def series_table(series: Series) -> Table:
    table = {
        "date": series.dates(series.positions),
        "value": series.value,
        "status": np.array([status.label for status in Status])[series.status].tolist(),
        "rows": series.rows.tolist(),
        "effort": np.full(len(series), np.nan) if series.effort is None else series.effort,
    }
    if series.low is not None:
        table |= {"low": series.low, "high": series.high}
    if series.pools:
        pools = series.pools
        table |= {
            "pools": pools.tested.tolist(),
            "positive": pools.positive.tolist(),
            "tested": pools.insects.tolist(),
        }
    return table


def fitted_table(series: Series, findings: Findings) -> Table:
    """`fitted` and `residual` are in the data's units; `model_residual` is on the model's scale."""
    fit = findings.models.models.get(findings.models.selected or "")
    if not isinstance(fit, Fit):
        return dict.fromkeys(("date", "observed", "fitted", "residual", "model_residual"), ())
    used = np.flatnonzero(~np.isnan(fit.fitted))
    observed, fitted = series.value[used], fit.fitted[used]
    return {
        "date": series.dates(used),
        "observed": observed,
        "fitted": fitted,
        "residual": observed - fitted,
        "model_residual": fit.residuals[used],
    }


def forecast_table(findings: Findings) -> Table:
    periods = findings.forecast.periods if isinstance(findings.forecast, Forecast) else ()
    return {"date": [period.date for period in periods]} | {
        column: np.array([getattr(period, column) for period in periods]) for column in FORECAST_COLUMNS[1:]
    }


def dump_table(table: Table) -> bytes:
    columns = [_cells(column) if isinstance(column, np.ndarray) else column for column in table.values()]
    return dump_rows([list(table), *zip(*columns, strict=True)])


def dump_rows(rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def as_spreadsheet_text(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets the apostrophe that marks it as text."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _cells(values: Floats) -> list[str]:
    # Fifteen digits is all that a spreadsheet keeps, and hides the noise of binary sums.
    return ["" if value != value else f"{value:.15g}" for value in values.tolist()]
