"""Whole reports, on ordinary and on odd data."""

import json
import re
from functools import partial
from html import unescape

import jinja2
import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.analysis.groups import rank_groups
from reportgen.config.report import ReportConfig
from reportgen.report.bulletin.members import assemble
from reportgen.report.cards import Card, Seat, make_card
from reportgen.report.charts import Chart
from reportgen.report.look import Look
from reportgen.report.periods import MONTHS
from reportgen.report.render import render_bulletin
from reportgen.report.sections import summary
from reportgen.report.subject import Subject
from reportgen.report.writers.figure import draw_figure
from reportgen.report.writers.sandbox import CompiledTemplates
from reportgen.store.inputs import dump, load
from tests.support import classic, monthly_frame, page_text

BLEMISH = (
    r"\b(?:nan|inf|None(?! recorded)|null|Undefined)\b|[{}]"
    r"| [,.;)]|\.\.|[a-z]\.[A-Z]|(?<![\d.,])1 (?:month|week|day|row|lag)s\b"
)
RANDOM = np.random.default_rng(3)


def dated(values, freq="MS", start="2015-01-01"):
    return pd.DataFrame({"date": pd.date_range(start, periods=len(values), freq=freq), "value": values})


def waves(count, period):
    return (100 + 30 * np.sin(2 * np.pi * np.arange(count) / period) + RANDOM.normal(0, 5, count)).round(1)


SERIES = {
    "one row": (dated([5]), {}),
    "two rows": (dated([5, 7]), {}),
    "five points": (dated([0.02, 0.03, 0.02, 0.20, 0.04]), {}),
    "a dying count": (dated([30, 22, 17, 9, 4, 1], "W"), {}),
    "constant": (dated([4] * 40), {}),
    "all zeros": (dated([0] * 40), {}),
    "an exact line": (dated(np.arange(40) * 2.0), {}),
    "one spike": (dated([0] * 59 + [30]), {}),
    "true neighbours": (dated([1, 2, np.nan, 8, 9, np.nan, 1, 2, np.nan, 8, 9]), {}),
    "every other month": (dated(np.where(np.arange(90) % 2, np.nan, waves(90, 12))), {"every": "month"}),
    "only a partial month": (dated([1] * 10, "D"), {"every": "month", "aggregate": "sum"}),
    "filled in": (dated(np.where(np.arange(60) % 7 == 3, np.nan, waves(60, 12))), {"gaps": "interpolate"}),
    "negative": (dated(waves(30, 4) - 200, "QS"), {"unit": "$", "threshold": -90}),
    "huge": (dated(waves(60, 12) * 1e17), {}),
    "tiny": (dated(waves(60, 12) * 1e-11), {}),
    "fortnights": (dated(waves(120, 26), "14D"), {}),
    "days": (dated(waves(70, 7), "D"), {}),
    "years of days": (dated(waves(1600, 365.25) + waves(1600, 7), "D"), {}),
    "hours": (dated(waves(24 * 40, 24), "h"), {}),
    "an hour of minutes": (dated(waves(60, 17), "min"), {}),
    "a step": (classic("nile").rename(columns={"year": "date", "flow": "value"}), {}),
    "covariates": (
        classic("airquality").rename(columns={"temp": "value"}),
        {"covariates": {"wind": "mean", "ozone": "mean"}},
    ),
    "named models": (
        monthly_frame().rename(columns={"cases": "value"}),
        {
            "models": {
                "items": {"year": True, "season": "dummies"},
                "nb": {"family": "negbin"},
                "ar": {"arima": [1, 0, 0]},
                "far": {"lags": [300]},
            }
        },
    ),
}


@pytest.fixture(scope="module", params=SERIES)
def report(request):
    frame, settings = SERIES[request.param]
    analysis = reportgen.analyze(frame, date="date", value="value", **settings)
    return analysis, unescape(re.search(r'srcdoc="([^"]*)"', analysis._repr_html_())[1])


def test_the_prose_is_clean_and_the_results_are_strict_json(report):
    analysis, html = report
    text = page_text(re.sub(r"</?(b|span)\b[^>]*>", "", html))
    assert not re.findall(BLEMISH, text)
    assert "NaN" not in json.dumps(analysis.results, allow_nan=False)
    assert all(re.search(r'aria-label="[^"]{10}', plot) for plot in re.findall(r'<div class="plot[^>]*>', html))


def test_page_ones_chart_can_be_drawn_as_a_whole_figure(report):
    subject = Subject(report[0]._series, report[0].findings)
    charts = [block for block in summary.write(subject, subject.say.about("summary")) if isinstance(block, Chart)]
    assert len(charts) == bool(subject.findings.latest)
    for chart in charts:
        (figure := draw_figure(chart, "#1f5f8b")).draw_without_rendering()
        low, high = figure.axes[0].get_ylim()
        assert low <= subject.findings.latest.value <= high
        bands = [mark.points[1:] for mark in chart.panels[0].marks if mark.label == "usual range"]
        assert all(low <= np.nanmin(band) and np.nanmax(band) <= high for band in bands)


def test_a_card_that_was_stored_gives_the_same_bulletin(report):
    card = make_card(Seat(folder="groups/a/"), Subject(report[0]._series, report[0].findings))
    look, rank = Look(None, ReportConfig(formats="html"), {}), partial(rank_groups, alpha=0.05)
    fresh, stored = (
        render_bulletin(assemble([(report[0]._series, one)], rank, [], 0.05), look)
        for one in (card, load(Card, json.loads(dump(card))))
    )
    assert fresh == stored and not re.findall(BLEMISH, fresh["summary.txt"].decode().partition("\n")[2])


def test_page_one_has_no_statistics_vocabulary_and_nothing_is_judged(report):
    analysis, html = report
    assert not re.search(r"p-value|p =|significan|regression|autocorr|interval|residual|quartile", repr(analysis))
    assert not re.search(r"\b(stable|no change|causes|improv\w+|worse|encouraging|alarming)\b", page_text(html))


DATES = rf"(?:\d+ )?(?:{'|'.join(MONTHS)}) \d{{4}}|(?:in|for|[Aa]fter|since|of) \d{{4}}\b(?!,\d)|an 80% chance"
LATEST = "latest.value latest.previous.value latest.usual.low latest.usual.high"
AHEAD = "forecast.periods.0.forecast forecast.periods.0.lo80 forecast.periods.0.hi80 series.periods"
SO_FAR = "#latest.usual.seasons latest.to_date.value latest.to_date.usual"
TREND = "trend.path.lowest trend.path.highest trend.change.low trend.change.high"
ENDS = "trend.path.start.value trend.path.end.value"
TOLD = {
    "days": f"{LATEST} {SO_FAR} {TREND} {AHEAD}",
    "a step": f"{LATEST} latest.usual.values trend.step.before trend.step.after {AHEAD}",
    "five points": "latest.value latest.previous.value latest.usual.needed latest.early_alert "
    "description.summary.lowest.value latest.value description.summary.lowest.value "
    "description.summary.highest.value trend.n trend.too_short.needed "
    "forecast.found forecast.needed series.periods",
    "fortnights": f"{LATEST} {SO_FAR} {TREND} {AHEAD}",
    "negative": f"{LATEST} {SO_FAR} latest.threshold.value {ENDS} {TREND} {AHEAD}",
}
"""The results that page one gives, in its order. `#` stands for the length of a list."""


@pytest.mark.parametrize("name", TOLD)
def test_each_number_on_page_one_is_the_rounding_of_the_result_that_it_stands_for(name):
    frame, settings = SERIES[name]
    analysis = reportgen.analyze(frame, date="date", value="value", **settings)
    written = re.findall(r"(−?)\$?(\d(?:,?\d)*(?:\.\d+)?)", re.sub(DATES, "", repr(analysis)))
    assert analysis.results["latest"]["value"] == frame.value.iloc[-1]
    for (sign, digits), path in zip(written, TOLD[name].split(), strict=True):
        found = analysis.results
        for key in path.lstrip("#").split("."):
            found = found[int(key) if key.isdigit() else key]
        # The words "a fall of" carry a change's sign.
        found = len(found) if path[0] == "#" else abs(found) if "change" in path else found
        # A smooth is rounded further, and money is then padded to two places.
        half = 0.5001 * 10 ** -len(digits.partition(".")[2].rstrip("0" if "path" in path else ""))
        assert float(digits.replace(",", "")) * (-1 if sign else 1) == pytest.approx(found, abs=half), path


def test_the_sections_numbers_are_those_of_the_results():
    analysis = reportgen.analyze(classic("ldeaths"), transform="none")
    results, text = analysis.results, page_text(unescape(analysis._repr_html_())).replace("\xa0", " ")
    trend, middle, errors = (
        results["trend"],
        results["description"]["summary"],
        results["forecast"]["backtest"]["overall"],
    )
    for expected in (
        f"The median is {middle['median']:,.0f} and the mean {middle['mean']:,.0f}.",
        f"a fall of {-trend['change']['estimate']:.0f} a year",
        f"(p = {trend['p_value']:.3f})",
        f"Neighbours correlate at {results['description']['memory']['lag1']:.2f}",
        f"off by {errors['ours']:.0f} on average",
        f"accounts for {results['models'][results['selected']]['r2']:.0%}",
    ):
        assert expected in text


def test_compiled_templates_are_kept_and_a_cache_that_cannot_be_used_does_no_harm(tmp_path, monkeypatch):
    def render(source):
        loader = jinja2.DictLoader({"page": source})
        return jinja2.Environment(loader=loader, bytecode_cache=CompiledTemplates()).get_template("page").render()

    monkeypatch.setenv("REPORTGEN_CACHE", str(tmp_path))
    assert [render("old"), render("new")] == ["old", "new"]
    (kept,) = tmp_path.rglob("*.cache")
    kept.write_bytes(kept.read_bytes()[:20])
    assert render("new") == "new"
    monkeypatch.setenv("REPORTGEN_CACHE", str(kept))
    assert render("new") == "new"
