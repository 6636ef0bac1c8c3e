"""What follows from a chart's description: its answers to pointing, its thinned labels, and the heat map."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.calendars import Calendar
from reportgen.report.charts import ACROSS, Chart, Mark, Panel, TimeAxis, named_axis
from reportgen.report.sections import seasons_map
from reportgen.report.sections.shared import fan, observed
from reportgen.report.writers.axes import thinned_ticks, y_axis
from reportgen.report.writers.readings import MOST_PLACES, read_chart
from reportgen.series.series import Status
from tests.report.cases import marked
from tests.report.made_up import SUBJECT, varied
from tests.support import make_series


def told(axis, *marks):
    found = read_chart(Chart("", "", axis, [Panel("Axis", marks)]))
    return {
        name: {label: text for label, text in zip(found.labels, texts, strict=True) if text}
        for name, *texts in found.texts
    }


def test_each_kind_of_mark_tells_its_own_value_and_guides_tell_nothing():
    assert told(
        named_axis(["May", "June", "July"]),
        Mark("line", ACROSS, 0),
        Mark("sticks", 0.5, 9, base=0),
        Mark("band", [0, 1], [5, 6], label="range", base=[1, 2]),
        Mark("bars", [0.2], [7], label="stacked", base=[4]),
        Mark("line", [0, 1, 2], [1200, np.nan, np.nan], label="line"),
        Mark("dots", [0, 1], [1200, 8]),
    ) == {"May": {"line": "1,200", "range": "1 to 5", "stacked": "3"}, "June": {"range": "2 to 6", "Axis": "8"}}


def test_a_filled_value_is_not_told_as_observed_and_a_cut_forecast_is_told_whole():
    subject = varied(marked(Status.FILLED, [44]) | {"forecast.periods.0.hi95": 98_765})
    marks = [*observed(subject, np.arange(45)), *fan(subject, subject.forecast, subject.say.about("outlook"))]
    found = told(subject.time_axis(), *marks)
    assert found["Sep 2007"] == {"filled in": "112"}
    assert found["Oct 2007"]["95% interval, cut off"].endswith(" to 98,765")


@given(st.integers(0, 19_999))
def test_of_a_long_record_the_highest_and_the_newest_values_answer(peak):
    values = np.where(np.arange(20_000) == peak, 5000, np.arange(20_000) % 7)
    found = told(TimeAxis(Calendar("day"), 0, 0, 19_999), Mark("line", np.arange(20_000), values))
    day = pd.Timestamp(0) + pd.Timedelta(days=peak)
    assert found[f"{day.day} {day:%b %Y}"] == {"Axis": "5,000"}
    assert len(found) <= MOST_PLACES and list(found)[-2:] == ["2 Oct 2024", "3 Oct 2024"]


@given(st.sampled_from(["hour", "day", "week", "month"]), st.integers(0, 600), st.integers(10, 150))
def test_however_an_axis_is_thinned_each_label_reads_as_the_time_at_its_place(every, origin, periods):
    """As a reader would: what a label leaves out is as in the label before it."""
    calendar = Calendar(every)
    for ticks in thinned_ticks(Chart("", "", TimeAxis(calendar, origin, 0, periods), [])):
        context = {}
        for place, label in ticks:
            parts = re.fullmatch(r"(?:(?P<d>\d\d?) )?(?P<m>[A-Z]\w\w)? ?(?P<y>\d{4})?(?P<t>\d\d:\d\d)?", label)
            given_parts = {name: part for name, part in parts.groupdict().items() if part}
            known = {"m": "Jan", "d": 1} | context | given_parts
            context = {name: known[name] for name in ("dm" if every == "hour" else "y") if name in known}
            year = 1970 if every == "hour" else known["y"]
            read = pd.Timestamp(f"{known['d']} {known['m']} {year} {known.get('t', '')}")
            assert calendar.number(np.array([read], "datetime64[s]"))[0] == origin + int(place + 1e-6), label


@pytest.mark.parametrize(("every", "freq", "start"), [("week", "7D", 1), ("week", "7D", 7), ("day", "D", 1)])
def test_the_heat_map_shades_each_week_of_each_season_by_its_mean(every, freq, start):
    dates = pd.date_range("2016-01-04", "2021-12-31", freq=freq)
    values = pd.Series(np.random.default_rng(2).poisson(dates.day_of_year * 9.0), dates, float)
    values = values.where(((dates.month - start) % 12).isin(range(3, 9)))
    subject = varied({"series": make_series(values, every, "2016-01-04", season_start=start)})
    (chart,) = seasons_map.write(subject, subject.say.about("history"))
    marks, rows = chart.panels[0].marks, dict(y_axis(chart.panels[0]).ticks)
    limits, covered = [float(mark.label.split()[1].replace(",", "")) for mark in marks[1:]], 0
    for shade, mark in enumerate(marks):
        for name, row, value in zip(mark.names, mark.points[1], mark.values[0], strict=True):
            days = pd.to_datetime(re.findall(r"\d+ \w+ \d{4}", name), format="%d %b %Y")
            some = values[days[0] : days[-1]]
            assert value == pytest.approx(some.mean()) and shade == sum(limit <= value for limit in limits)
            assert rows[row].startswith(str(days[0].year - (days[0].month < start))) and len(some) <= 8
            covered += len(some)
        ((left, right, _), top, _) = next(mark.simplified(chart.x, 620)).points.reshape(3, -1, 3).swapaxes(1, 2)
        assert (right - left).sum() == mark.size * len(mark.names) and set(top[0].round()) == set(mark.points[1])
    assert covered == values.count()


def test_a_record_without_an_off_season_has_no_heat_map():
    assert not list(seasons_map.write(SUBJECT, SUBJECT.say.about("history")))
