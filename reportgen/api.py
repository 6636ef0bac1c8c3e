"""`reportgen.analyze`: the analysis of a DataFrame, without files."""

from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import pandas as pd

from reportgen.analysis.findings.whole import Findings
from reportgen.config.analysis import AnalysisConfig
from reportgen.config.document import Document
from reportgen.config.load import overridden
from reportgen.config.report import ReportConfig
from reportgen.config.schema import Config
from reportgen.config.series import SeriesConfig
from reportgen.config.source import SourceConfig
from reportgen.config.validate import validate
from reportgen.errors import InputError, suggest
from reportgen.parallel import here
from reportgen.pipeline import make_report
from reportgen.report.look import Look
from reportgen.report.render import render_report
from reportgen.report.results import Results, build_results
from reportgen.report.subject import Subject
from reportgen.report.tables import Table, fitted_table, forecast_table, series_table
from reportgen.series.interview import build_or_ask
from reportgen.series.series import Series
from reportgen.store.inputs import Recipe
from reportgen.table.source import frame_source


@dataclass(frozen=True, repr=False)
class Analysis:
    """What `analyze` found. In a notebook it shows itself as the report."""

    _series: Series
    findings: Findings
    """The typed findings, with the arrays that `results` leaves out, such as the moving averages."""

    @cached_property
    def results(self) -> Results:
        """The content of `results.json`."""
        return build_results(Subject(self._series, self.findings))

    @cached_property
    def series(self) -> pd.DataFrame:
        return _frame(series_table(self._series))

    @cached_property
    def fitted(self) -> pd.DataFrame:
        return _frame(fitted_table(self._series, self.findings))

    @cached_property
    def forecast(self) -> pd.DataFrame:
        return _frame(forecast_table(self.findings))

    def __repr__(self) -> str:
        return self._render("json")["summary.txt"].decode()

    def _repr_html_(self) -> str:
        # Without a base of its own, the page's links to its sections would load the notebook into the frame.
        page = (
            self._render("html")["report.html"].decode().replace("<head>", '<head><base href="about:srcdoc">', 1)
        )
        page = escape(page)
        return f'<iframe title="Report" srcdoc="{page}" style="width:100%;height:760px;border:0"></iframe>'

    def _render(self, form: str) -> dict[str, bytes]:
        look = Look(None, ReportConfig.model_validate({"formats": form}), {})
        return here(render_report, Subject(self._series, self.findings), look)


def analyze(frame: pd.DataFrame | pd.Series, **settings: Any) -> Analysis:
    """Analyse a table. `settings` are any keys of a config's `series` and `analysis` blocks.

    Raises `InputError` where the command line would exit with 2.
    """
    if not isinstance(frame, pd.DataFrame | pd.Series):
        raise InputError(
            f"analyze takes a DataFrame, not a {type(frame).__name__}. For a file, use reportgen.run."
        )
    known = [*SeriesConfig.model_fields, *AnalysisConfig.model_fields]
    if unknown := [key for key in settings if key.partition(".")[0] not in known]:
        raise InputError("\n".join(f"analyze: `{key}` is not a key.{suggest(key, known)}" for key in unknown))
    if isinstance(settings.get("value"), list | tuple):
        raise InputError("analyze gives one series. Name one column as `value`, or use reportgen.run for several.")
    series_settings = validate(_part(settings, SeriesConfig), SeriesConfig)
    analysis_settings = validate(_part(settings, AnalysisConfig), AnalysisConfig)
    if series_settings.by:
        raise InputError("analyze gives one series. Choose a group with `where`, or use reportgen.run for `by`.")
    table = frame.to_frame(frame.name or "value") if isinstance(frame, pd.Series) else frame
    config = Config(source=SourceConfig(csv="the table"), series=series_settings)
    config = overridden(config, {f"series.{key}": value for key, value in settings.items() if "." in key})
    try:
        built = build_or_ask(config, lambda one: frame_source(table, one.series), 8 * table.size, may_group=False)
    except InputError as error:
        if "--set" in str(error):
            error.add_note(
                "In analyze, --set series.KEY=VALUE is the argument KEY=VALUE, "
                "and series.where.COLUMN=LABEL is where={COLUMN: LABEL}."
            )
        raise
    (series,) = built.groups
    return Analysis(series, here(make_report, Recipe(series, analysis_settings)).findings)


def _part(settings: dict[str, Any], block: type[SeriesConfig | AnalysisConfig]) -> Document:
    return Document("analyze", {key: value for key, value in settings.items() if key in block.model_fields})


def _frame(table: Table) -> pd.DataFrame:
    return pd.DataFrame(table | {"date": pd.to_datetime(list(table["date"]), format="ISO8601")})
