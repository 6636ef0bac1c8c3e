"""Findings written by hand, so that the wording can be tested apart from the analysis. They are simulated."""

from dataclasses import is_dataclass, replace

import numpy as np
from pydantic import BaseModel

from reportgen.analysis.findings import description as described
from reportgen.analysis.findings.common import Interval, Skipped
from reportgen.analysis.findings.common import Test as Result
from reportgen.analysis.findings.covariates import CovariateLink, Effect
from reportgen.analysis.findings.description import Point
from reportgen.analysis.findings.forecast import Ahead, Backtest, Errors, Forecast
from reportgen.analysis.findings.latest import Band, Latest, SeasonTiming, ToDate, Usual
from reportgen.analysis.findings.models import Checks, Comparison, Fit, Models, Term
from reportgen.analysis.findings.trend import Path, Settling, Trend
from reportgen.analysis.findings.whole import Findings
from reportgen.analysis.scale import Scale
from reportgen.config.analysis import ModelConfig
from reportgen.report.charts import Chart
from reportgen.report.document import Badge, Bullets, Cell, Cluster, DataTable, Paragraph, Tile
from reportgen.report.subject import Subject
from reportgen.series.measure import Measure
from reportgen.series.record import About
from reportgen.sources.fetched import Origin
from reportgen.table.ledger import LedgerStep
from tests.support import make_series

SLOTS = np.arange(12.0)
VALUES = np.r_[np.tile(10 + 3 * SLOTS, 4)[:43], 71, 112]
SERIES = make_series(
    VALUES,
    start="2004-01-01",
    covariates={"Rain": VALUES[::-1]},
    measure=Measure("amount", "cases", "sum"),
    about=About("dengue", origin=Origin("file", ("cases.csv",)), ledger=(LedgerStep("read", 45, 45),)),
)
SHORT = Skipped("too_short", 8, 5)
HIGHEST = Point("2007-09-01", 112)
DESCRIPTION = described.Description(
    described.Summary(34.2, 27, 50, Point("2004-01-01", 10), HIGHEST, 4, 1),
    described.MovingAverage(12, VALUES + 1, VALUES + 2),
    tuple(described.Year(2004 + n, 12, n < 3, 26.0 + n, 312.0 + 12 * n, None, HIGHEST) for n in range(4)),
    (described.Profile("year", True, 8, 43, 0, 10, SLOTS + 10, SLOTS, SLOTS + 20, False, 0.001, (7, 9), (0, 0)),),
    described.Decomposition("year", 0.84, 0.3, 0, VALUES / 2, VALUES / 3, VALUES / 6),
    described.Memory(44, 0.61, (0.6, 0.4, None, 0.1), (0.6, 0.1), 0.3, Result(30, 0.002, 4), "strong"),
    described.Stationarity(Result(-4, 0.02), Result(0.1, 0.1), "stationary", Result(0.3, 0.01)),
)
LATEST = Latest(
    *("2007-09-01", 112, "above usual", 44, Point("2007-08-01", 71), True),
    Usual("year", (2004, 2005, 2006), 1, 9, 23, 17, 41, 130, 0, 2.5, 387, 9, 7, 1, np.arange(9)),
    Band(np.arange(36, 48), SLOTS + 12, SLOTS + 6, SLOTS + 30, SLOTS + 90, 0 * SLOTS),
    *(ToDate("total", 9, 843, 227), {}, None),
)
TREND = Trend(
    *("no clear trend", "fluctuation", 45, False),
    **{
        "p_value": 0.42,
        "per": "year",
        "change": Interval(0.4, -9.1, 9.9),
        "harmonics": 2,
        "line": VALUES * 0 + 30,
    },
    **{"ols_change": Interval(2.6, 0.3, 4.9), "ols_p_value": 0.03, "residual_lag1": 0.55, "effective_n": 13.4},
    path=Path(
        *("no clear change", Point("2004-01-01", 26.3), None, Point("2007-09-01", 31.2), 21.4, 38.8, 1, VALUES / 2)
    ),
    settling=Settling(
        np.array([20, 30, 44]), np.array([3, 1, 0.4]), np.array([-20, -12, -9.1]), np.array([26, 14, 9.9])
    ),
)
EFFECT = Effect(2, 2, 43, 5, True, Interval(12.3, 4.1, 21.2), 0.004, 0.008, 0.0001, "higher")
CHECKS = Checks(
    *("holds", "holds", "holds", "holds"),
    **{"reset": Result(1, 0.41), "shapiro_wilk": Result(1, 0.52), "breusch_pagan": Result(1, 0.63)},
    **{"ljung_box": Result(1, 0.016), "breusch_godfrey": Result(1, 0.74), "portmanteau": Result(1, 0.25)},
    **{"max_studentized": 2.1, "outlier_count": 0, "outliers": (), "acf": (0.1, -0.2), "band": 0.3},
    **{"normal_quantiles": np.linspace(-2, 2, 45), "sorted_residuals": np.linspace(-3, 3, 45)},
)
FIT = Fit(
    *(ModelConfig(trend="linear"), 45, 0.838, 0.83, 4.2, 50, 0.001, -100, 206, 211, 1.87),
    {"intercept": Term(21.234567, 1.23456, 17.2, 0.0001, 19, 24), "time": Term(-0.25, 0.125, -2, 0.052, -0.5, 0)},
    *(None, None, {}, CHECKS, VALUES - 1, VALUES - 2, np.cos(np.arange(45))),
)
AHEAD = tuple(
    Ahead(f"2007-{10 + n}-01", 45 + n, 104.2 - 20 * n, 81.3 - 20 * n, 130.4, 60.1 - 20 * n, 150.5)
    for n in range(3)
)
SUBJECT = Subject(
    SERIES,
    Findings(
        *(0.05, Scale("log", True), DESCRIPTION, LATEST),
        (SeasonTiming(2006, "2006-03-01", Point("2006-09-01", 43), "2006-11-01", 9),),
        *(TREND, {"Rain": CovariateLink(True, (EFFECT,), (0.1, 0.2, 0.5), 0.3)}),
        Models(
            {"line": FIT, "mean": replace(FIT, r2=0)},
            "line",
            Comparison(44, {"line": 211, "mean": 260}, (), False),
        ),
        Forecast(
            *(3, AHEAD, 0, ("theta", "smoothing", "trend_ar", "climatology_ar", "airline")),
            {"sqrt": 0.6, "log": 0.4},
            Backtest(12, Errors(30, 6.1, 9.2, 7.3), {}, 0.78, 0.93, True, True, "year"),
        ),
    ),
)


def varied(changes, subject=SUBJECT):
    """With other values at these dotted paths. One that begins with a finding's name needs no `findings.`."""
    for path, value in changes.items():
        steps = path.split(".")
        subject = _with(subject, ["findings", *steps] if hasattr(subject.findings, steps[0]) else steps, value)
    return subject


def _with(whole, steps, value):
    if not steps:
        return value
    step, *rest = steps
    if isinstance(whole, tuple):
        return tuple(_with(one, rest, value) if index == int(step) else one for index, one in enumerate(whole))
    if isinstance(whole, dict):
        return whole | {step: _with(whole.get(step), rest, value)}
    update = {step: _with(getattr(whole, step), rest, value)}
    assert is_dataclass(whole) or isinstance(whole, BaseModel)
    return replace(whole, **update) if is_dataclass(whole) else whole.model_copy(update=update)


def walk(blocks):
    for block in blocks:
        yield block
        yield from walk(block.blocks if isinstance(block, Cluster) else ())


def lines(blocks):
    """All the words of these blocks."""
    for block in walk(blocks):
        match block:
            case Paragraph():
                yield f"{block.lead}: {block.text}" if block.lead else block.text
            case Bullets():
                yield from (f"- {item}" for item in block.items)
            case Badge():
                yield f"[{block.text}]"
            case Tile():
                yield f"[{' / '.join(filter(None, vars(block).values()))}]"
            case Cluster() if block.heading:
                yield f"> {block.heading}"
            case Chart():
                titles = filter(None, [*(panel.y_title for panel in block.panels), block.x_title])
                yield f"Chart: {block.title} ({block.alt})"
                yield f"  axes: {'; '.join(titles)}. keys: {'; '.join(mark.label for mark in block.legend)}"
            case DataTable():
                yield f"Table: {block.caption}" + (f" (on paper: {block.abridged[0]})" if block.abridged else "")
                yield from ("  " + " | ".join(map(_cell, row)) for row in [block.header, *block.rows[:6]])


def _cell(cell):
    if not isinstance(cell, Cell):
        return cell
    return ", ".join(getattr(line, "text", line) for line in cell.lines)
