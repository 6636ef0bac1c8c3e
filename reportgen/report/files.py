"""The files of a report, and those of an overview, by name."""

import gc
import threading

from reportgen.report.cards import Overview, overview_results
from reportgen.report.look import Look
from reportgen.report.render import render_overview, render_report
from reportgen.report.results import build_results, dump_json
from reportgen.report.subject import Subject
from reportgen.report.tables import dump_table, fitted_table, forecast_table, series_table


def report_files(subject: Subject, look: Look) -> dict[str, bytes]:
    series, findings = subject.series, subject.findings
    return _freed(render_report(subject, look)) | {
        "series.csv": dump_table(series_table(series)),
        "fitted.csv": dump_table(fitted_table(series, findings)),
        "forecast.csv": dump_table(forecast_table(findings)),
        "results.json": dump_json(build_results(subject)),
    }


def overview_files(overview: Overview, look: Look) -> dict[str, bytes]:
    return _freed(render_overview(overview, look)) | {"results.json": dump_json(overview_results(overview))}


def _freed(files: dict[str, bytes]) -> dict[str, bytes]:
    """Left to the collector, Pango's objects could be freed in one thread while another typesets."""
    if "report.pdf" in files and threading.active_count() > 1:
        gc.collect()
    return files
