import numpy as np
import pytest

from reportgen.analysis.scale import Scale
from reportgen.analysis.scale_choice import choose_scale
from reportgen.errors import InputError
from reportgen.series.series import Status
from tests.support import classic, make_series

TIME = np.arange(120)
SEASON = np.sin(2 * np.pi * TIME / 12)
NOISE = np.random.default_rng(1).normal(size=120)


def chosen(values, transform="auto", every="month", **fields):
    return choose_scale(make_series(values, every, **fields), transform)


@pytest.mark.parametrize(
    ("name", "every", "expected"),
    [
        ("airpassengers", "month", "log"),
        ("lynx", "year", "log"),
        ("co2", "month", "none"),
        ("nile", "year", "none"),
    ],
)
def test_classic_series_get_their_usual_scale(name, every, expected):
    assert chosen(classic(name).iloc[:, 1], every=every) == Scale(expected, automatic=True)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (10 + TIME + 2 * NOISE, "none"),
        (1.0 + TIME, "none"),
        (np.exp(NOISE) - 0.5, "none"),
        (NOISE > 1, "none"),
        (np.exp(NOISE[:5] * 3), "none"),
        (np.exp(TIME / 50 + 0.2 * NOISE), "log"),
        (1.05**TIME, "log"),
        (np.append(np.exp(2 * SEASON + NOISE), 0), "sqrt"),
        ((12 + 8 * SEASON + NOISE) ** 2, "sqrt"),
    ],
)
@pytest.mark.parametrize("unit", [1, 1e-40, 1e40])
def test_the_scale_follows_the_spread_whatever_the_unit(values, expected, unit):
    assert chosen(values * unit).name == expected


def test_a_scale_that_was_asked_for_is_kept():
    assert chosen(100 + NOISE, "log") == Scale("log")
    assert chosen([0, 1, np.nan], "sqrt") == Scale("sqrt")


def test_the_log_of_zero_is_refused_with_its_period():
    with pytest.raises(InputError, match=r"above zero.* 2000-03-01 has 0, and 1 more .*Use `sqrt`"):
        chosen([3, 2, 0, 0], "log")


def test_the_root_of_a_negative_value_is_refused_with_its_period():
    with pytest.raises(InputError, match=r"zero or more.* 2000-02-01 has -2\.5\. Use `none`"):
        chosen([0, -2.5, 1], "sqrt")


def test_a_zero_in_a_partial_period_does_not_rule_out_the_log():
    assert chosen([3, 0], "log", status=np.array([Status.OBSERVED, Status.PARTIAL])).name == "log"
