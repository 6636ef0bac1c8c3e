"""What the charts plot, against the data: in their description, in the page, in the PDF and as whole figures."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from PIL import ImageFont
from pypdf import PdfReader
from scipy import stats
from statsmodels.tsa.stattools import acf

import reportgen
from reportgen.config.report import ReportConfig
from reportgen.report.charts import Chart
from reportgen.report.look import Look
from reportgen.report.render import render_report
from reportgen.report.sections import compose
from reportgen.report.subject import Subject
from reportgen.report.writers.figure import draw_figure
from reportgen.report.writers.lettering import FONTS
from reportgen.series.series import Status
from tests.report.cases import MODELS, TRAPS, marked
from tests.report.made_up import varied, walk
from tests.support import classic

LOOK = Look(None, ReportConfig(), {})
DEATHS = classic("ldeaths").deaths.astype(float)


def charts_of(subject):
    """By section, in their order."""
    report = compose(subject, LOOK)
    parts = {"front": report.front} | {section.id: section.blocks for section in report.sections}
    return {name: [block for block in walk(blocks) if isinstance(block, Chart)] for name, blocks in parts.items()}


@pytest.fixture(scope="module")
def analysis():
    return reportgen.analyze(classic("ldeaths"), transform="none", season_start=1, threshold=2500, aggregate="sum")


@pytest.fixture(scope="module")
def charts(analysis):
    return charts_of(Subject(analysis._series, analysis.findings))


@pytest.fixture(scope="module")
def files(analysis):
    return render_report(Subject(analysis._series, analysis.findings), LOOK)


def plotted(chart, name):
    """The x, y and base of the last mark with this label or shape."""
    return [mark for mark in chart.panels[0].marks if name in (mark.label, mark.shape)][-1].points


def same(found, expected):
    np.testing.assert_allclose(found, np.asarray(expected, float), rtol=1e-9, atol=1e-9)


def test_page_one_plots_the_last_year_over_the_usual_range_that_its_words_give(analysis, charts):
    (chart,), usual = charts["front"], analysis.results["latest"]["usual"]
    same(plotted(chart, "observed")[:2], [range(60, 72), DEATHS[60:]])
    same(plotted(chart, "usual range")[:, -1], [71, usual["high"], usual["low"]])
    same(plotted(chart, "usual")[1, -1], usual["median"])
    same(plotted(chart, "action threshold")[1], [2500, 2500])


def test_history_and_season_plot_what_pandas_computes(charts):
    (record, years), (profile, split) = charts["history"], charts["season"]
    trailing = DEATHS.rolling(12).mean()
    same(plotted(record, "observed")[:2], [range(72), DEATHS])
    same(plotted(record, "trailing average")[1], trailing)
    same(plotted(record, "centred average of 12 months")[1], trailing.rolling(2).mean().shift(-6))
    same(plotted(years, "dots")[1], DEATHS.groupby(DEATHS.index // 12).mean())
    assert [label for _, label in years.x.ticks] == [str(year) for year in range(1974, 1980)]
    months = DEATHS.groupby(DEATHS.index % 12)
    same(plotted(profile, "median")[1], months.median())
    same(plotted(profile, "middle half")[1:], [months.quantile(0.75), months.quantile(0.25)])
    same(sum(panel.marks[0].points[1] for panel in split.panels), DEATHS)


def test_memory_and_trend_plot_what_the_libraries_compute(analysis, charts):
    lag_plot, correlogram, _ = charts["memory"]
    same(plotted(lag_plot, "dots")[:2], [DEATHS[:-1], DEATHS[1:]])
    lags, heights, _ = plotted(correlogram, "sticks")
    same(heights, acf(DEATHS, nlags=len(lags))[lags.astype(int)])
    record, settling = charts["trend"]
    trend = analysis.results["trend"]
    same(np.diff(plotted(record, "straight-line fit")[1][1:-1]) * 12, [trend["ols_change"]["estimate"]] * 69)
    same(plotted(settling, "95% interval")[:, -1], [71, trend["change"]["high"], trend["change"]["low"]])


def test_the_outlook_and_the_model_plot_what_the_data_files_hold(analysis, charts):
    (outlook,), (fitted,), ahead, fit = charts["outlook"], charts["models"], analysis.forecast, analysis.fitted
    same(plotted(outlook, "forecast")[:2], [range(72, 84), ahead.forecast])
    same(plotted(outlook, "80% interval")[1:], [ahead.hi80, ahead.lo80])
    same(plotted(outlook, "95% interval")[1:], [ahead.hi95, ahead.lo95])
    same(plotted(fitted, "fitted")[1, -len(fit) :], fit.fitted)
    in_time, by_fit, _, histogram, quantiles = charts["checks"]
    same(plotted(in_time, "line")[1, -len(fit) :], fit.observed - fit.fitted)
    same(plotted(by_fit, "dots")[:2, -len(fit) :], [fit.fitted, fit.residual])
    middles, counts, _ = plotted(histogram, "bars")
    same(counts, np.bincount(abs(fit.residual.to_numpy()[:, None] - middles).argmin(1)))
    assert stats.pearsonr(plotted(quantiles, "dots")[1], np.sort(fit.residual)).statistic > 0.999


def test_a_gap_stays_open_and_a_partial_period_is_set_apart():
    changes = marked(Status.NOT_SAMPLED, [5])
    changes["series.status"][44] = Status.PARTIAL
    record = charts_of(varied(changes))["history"][0]
    assert np.flatnonzero(np.isnan(plotted(record, "observed")[1])).tolist() == [5, 44]
    same(plotted(record, "partial")[:2], [[44], [112]])


def test_the_data_can_be_read_off_the_page_by_its_own_axes(files):
    figure = re.search(r"(?s)<figcaption>The record peaked.*?</figure>", files["report.html"].decode())[0]
    paths = [
        np.array(re.findall(r"[\d.]+", path), float).reshape(-1, 2) for path in re.findall(r' d="([^"]*)', figure)
    ]
    (line,), grid = (path for path in paths if len(path) == 72), paths[0][::2, 1]
    levels = [float(label.replace(",", "")) for label in re.search(r'class="y"[^>]*>([^<]*)', figure)[1].split()]
    np.testing.assert_allclose(np.interp(line[:, 1], np.sort(grid), levels), DEATHS, atol=2)
    labels = re.findall(r'left:([\d.]+)%">(\d+)', figure.partition("desktop")[2])
    assert [int(year) for _, year in labels] == list(range(1974, 1980))
    np.testing.assert_allclose([float(left) * 6.2 for left, _ in labels], line[::12, 0], atol=0.2)


def test_the_pdf_sets_each_label_of_time_at_its_place(files):
    lefts = {}
    PdfReader(io.BytesIO(files["report.pdf"])).pages[1].extract_text(
        visitor_text=lambda text, _, place, *__: lefts.setdefault(text.strip(), place[4])
    )
    margin, half = 17 / 25.4 * 96, ImageFont.truetype(FONTS / "DejaVuSans.ttf", 1000).getlength("1974") / 200
    found = [lefts[str(year)] + half - margin for year in range(1974, 1980)]
    plot = re.search(r"(?s)The record peaked.*?margin-left:(\d+)px", files["report.html"].decode())
    # 71 steps and a margin of 0.71 on each side fill 610 pixels, which begin 5 after the gutter.
    np.testing.assert_allclose(found, int(plot[1]) + 5 + (0.71 + 12 * np.arange(6)) * 610 / 72.42, atol=0.6)


def test_every_kind_of_chart_can_be_drawn_as_a_whole_figure():
    label = "_Cost $5 to $10, US$_a_b, " + "and a title row that goes on " * 4
    changes = TRAPS | MODELS["levels"] | marked(Status.PARTIAL, [43]) | {"series.about.label": label}
    charts = [chart for some in charts_of(varied(changes)).values() for chart in some]
    assert len(charts) == 20
    for chart in charts:
        figure = draw_figure(chart, "#0b6e4f")
        figure.draw_without_rendering()
        texts = [figure.get_suptitle(), *(axes.get_ylabel() for axes in figure.axes), figure.axes[-1].get_xlabel()]
        expected = [chart.title, *(panel.y_title for panel in chart.panels), chart.x_title]
        assert ["".join(text.split()).replace("\\", "") for text in texts] == [
            "".join(text.split()) for text in expected
        ]
        keys = [text.get_text() for legend in figure.legends for text in legend.get_texts()]
        assert keys == [mark.label for mark in chart.legend]
        assert figure.bbox_inches.padded(0.01).count_contains(figure.get_tightbbox().get_points()) == 2, (
            chart.title
        )


def test_a_whole_figure_holds_the_data_under_its_dates(charts):
    (axes,) = draw_figure(charts["history"][0], "#0b6e4f").axes
    same(axes.lines[0].get_xydata(), np.column_stack([range(72), DEATHS]))
    years = pd.Series(axes.get_xticks(), [label.get_text() for label in axes.get_xticklabels()])
    assert years.to_dict() == {str(1974 + n): 12 * n for n in range(6)}
