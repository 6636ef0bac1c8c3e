"""Make one report's files from values alone. Workers run this, on this machine or another."""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen.analysis.changes import compare_snapshots
from reportgen.analysis.findings.changes import Changes, Snapshot
from reportgen.config.schema import Config
from reportgen.report.assets import Assets
from reportgen.report.look import Look
from reportgen.report.render import render_report
from reportgen.report.results import build_results, dump_json, plain
from reportgen.report.tables import dump_table, fitted_table, forecast_table, series_table
from reportgen.runs import inputs
from reportgen.runs.outcome import Files
from reportgen.series.series import Series

Runner = Callable[..., Files]
"""Calls a function with its arguments, here or in another process."""


@dataclass(frozen=True)
class Order:
    series: Series
    config: Config
    assets: Assets
    definition: str
    candidates: tuple[Snapshot, ...] = ()
    """The last report, and the one that it was compared with."""


def produce(order: Order, run: Runner = lambda function, *arguments: function(*arguments)) -> Files:
    from reportgen.analysis.analyse import analyse  # A process that only hands out orders needs no statsmodels.

    series, config = order.series, order.config
    findings = analyse(series, config.analysis)
    results = build_results(series, findings)
    files = {"series.csv": dump_table(series_table(series)), "results.json": dump_json(results)}
    if earlier := _compare(order, files):
        results["changes"] = plain(earlier[1])
        files |= {inputs.EARLIER: inputs.dump_snapshot(earlier[0]), "results.json": dump_json(results)}
    look = Look(config.title, config.report, order.assets)
    return {
        **files,
        **run(render_report, series, findings, results, look),
        "fitted.csv": dump_table(fitted_table(series, findings)),
        "forecast.csv": dump_table(forecast_table(findings)),
        inputs.SERIES: inputs.dump_series(inputs.keep_used(series, findings)),
    }


def _compare(order: Order, files: Files) -> tuple[Snapshot, Changes] | None:
    """A run that says just what the last one said, say with a new title, keeps that one's comparison."""
    now = inputs.take_snapshot(files, order.definition) if order.candidates else None
    for snapshot in order.candidates:
        if now and snapshot != now:
            return snapshot, compare_snapshots(snapshot, now)
    return None
