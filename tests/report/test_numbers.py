import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.calendars import Calendar
from reportgen.report.charts import thin
from reportgen.report.numbers import Quantity, fixed, number, p_clause, share
from reportgen.report.periods import Periods
from reportgen.report.writers.axes import value_axis
from reportgen.series.measure import Measure


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (7, "7"),
        (1915, "1,915"),
        (2056.63, "2,057"),
        (0.012345, "0.0123"),
        (-4.2156, "−4.22"),
        (2.5, "2.5"),
        (1.9996, "2"),
        (None, "–"),
    ],
)
def test_number(value, text):
    assert number(value) == text


@given(st.floats(-1e18, 1e18).filter(lambda value: abs(value) > 1e-300))
def test_a_written_number_is_within_half_a_percent_of_its_value(value):
    assert float(number(value).replace(",", "").replace("−", "-")) == pytest.approx(value, rel=0.005)


def test_rounding_makes_no_false_claim():
    assert [share(0.004), share(0.996), share(0), share(1), fixed(-0.001)] == [
        "under 1%",
        "over 99%",
        "0%",
        "100%",
        "0.00",
    ]
    assert [p_clause(p).replace("\xa0", " ") for p in (1e-9, 0.0421, 0.5)] == [
        "p < 0.001",
        "p = 0.042",
        "p = 0.50",
    ]


@pytest.mark.parametrize(
    ("units", "value", "text"),
    [
        (Quantity("Sales", Measure(unit="$"), 300), -1234.5, "−\u2060$1,234"),
        (Quantity("Price", Measure(unit="$"), 3), 12.5, "$12.50"),
        (Quantity("Share", Measure(unit="%"), 4), 12.34, "12.3%"),
        (Quantity("Total cases", Measure(unit="cases"), 40), 112, "112"),
        (Quantity("Dengue", Measure(unit="cases"), 40), 112, "112 cases"),
        (Quantity("Dengue", Measure(unit="cases"), 40), 1, "1"),
        (Quantity("Aedes per trap-night", Measure(per="trap_night"), 2), 3.21, "3.21"),
        (Quantity("Aedes", Measure(per="trap_night"), 2), 3.21, "3.21 per trap-night"),
        (Quantity("Pressure", Measure(), 0.4), 1013.256, "1,013.26"),
    ],
)
def test_amounts_carry_their_unit_once(units, value, text):
    assert units.amount(value) == text


def test_a_difference_of_percentages_is_in_points():
    assert Quantity("Share", Measure(unit="%"), 4).change(1.5) == "1.5 percentage points"


def test_periods_are_named_as_people_name_them():
    assert Periods(Calendar("week52")).during("2007-09-10") == "in the week from 10 September 2007"
    assert Periods(Calendar("5min")).during("2024-03-01T14:05") == "at 14:05 on 1 March 2024"
    assert Periods(Calendar("epiweek")).week_number("2025-12-28") == (2025, 53)
    assert Periods(Calendar("week")).week_number("2025-12-29") == (2026, 1)
    assert (Periods(Calendar("month"), 8).slot(5, "year"), Periods(Calendar("month"), 8).season(1999)) == (
        "January",
        "1999/00",
    )
    assert (Periods(Calendar("day")).slot(5, "week"), Periods(Calendar("week")).slot(36, "year")) == (
        "Saturday",
        "mid-September",
    )


def test_thinning_keeps_each_peak_and_each_long_gap():
    values = np.random.default_rng(0).normal(size=100_000)
    values[[777, 55_555]], values[80_000:82_000] = (50, -60), np.nan
    x, y = thin(np.arange(len(values), dtype=float), values, 300)
    assert len(x) <= 600 and {777, 55_555} <= set(x) and (np.diff(x) > 0).all()
    assert np.isnan(y[(x > 80_400) & (x < 81_600)]).all() and np.isnan(y).any()


@given(st.floats(-1e9, 1e9), st.floats(0, 1e9), st.integers(1, 6))
def test_an_axis_holds_its_values_and_its_labels_differ(low, span, intervals):
    low, span = round(low, 3), round(span, 3)
    axis = value_axis(np.array([low, low + span]), intervals)
    slack = 1e-5 * (axis.high - axis.low)
    assert axis.low - slack <= low and low + span <= axis.high + slack
    assert len({label for _, label in axis.ticks}) == len(axis.ticks) > 1
