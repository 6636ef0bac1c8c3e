import numpy as np
import pandas as pd
import pytest

from tests.series.helpers import build_file, notices, offered, refusal, statuses, values
from tests.support import SHARED

pytestmark = pytest.mark.realdata
WALTON = "walton_culex_erraticus_2015_2017"


def real(name, **keys):
    return build_file(SHARED / "data" / f"{name}.csv", **keys).groups[0]


@pytest.mark.parametrize(
    ("name", "keys"), [(WALTON, {}), ("walton_two_species_2015_2017", {"where": {"taxon": "Culex erraticus"}})]
)
def test_walton_by_month_equals_the_published_means(name, keys):
    published = pd.read_csv(SHARED / "data/walton_culex_erraticus_monthly_weather.csv").sample_value
    series = real(name, every="month", **keys)
    np.testing.assert_allclose(series.usable, published, rtol=1e-12)
    assert (series.total[5], series.effort[5]) == (505, 168)


def test_walton_by_week_tells_gaps_from_zeros_and_effort_from_abundance():
    series = real(WALTON)
    assert (len(series), statuses(series).count("not sampled"), values(series).count(0)) == (155, 8, 29)
    week = series.dates(series.positions).index("2016-09-11")
    falls = [round(100 * (1 - numbers[week] / numbers[week - 1])) for numbers in (series.total, series.value)]
    assert (falls, series.rows.sum(), len(series.about.origin.credits)) == ([66, 28], 6096, 3)
    assert "Person" not in repr(series)


def test_manatee_records_no_zero():
    series = real("manatee_aedes_aegypti_2012_2016")
    assert (series.measure.per, series.effort.sum(), list(notices(series))) == ("trap_night", 1041, ["no_zeros"])


def test_suffolk_keeps_its_winters_as_gaps_unless_told():
    keys = {"every": "month", "start": "2008-01-01", "end": "2023-12-31"}
    kept = statuses(real("suffolk_daily_totals_2008_2023", **keys))
    filled = statuses(real("suffolk_daily_totals_2008_2023", aggregate="sum", gaps="zero", **keys))
    assert (len(kept), kept.count("observed"), kept.count("not sampled")) == (192, 112, 77)
    assert filled == [status.replace("not sampled", "filled").replace("partial", "observed") for status in kept]


def test_san_juan_has_52_weeks_a_year_and_seasons_from_may():
    series = real("sanjuan_dengue")
    assert statuses(series) == ["observed"] * 988
    assert (series.calendar.every, series.season_start, series.about.label) == ("week52", 5, "Total cases")


def test_neon_asks_about_its_unsampled_zeros():
    series = real("neon_beetles", **offered(refusal(real, "neon_beetles"))[0])
    assert (series.calendar.every, statuses(series).count("not sampled")) == ("fortnight", 106)
    assert np.nanmean(series.value) == pytest.approx(0.250, abs=5e-4)


def test_roanoke_is_part_of_a_year():
    assert {"value": "TAVG"} in offered(refusal(real, "roanoke_weather_2018"))
    assert statuses(real("roanoke_weather_2018", value="TAVG", every="year")) == ["partial"]
