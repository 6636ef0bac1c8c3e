"""Each site's and each species' figures, against pandas and against choosing the same rows with `where`."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import glm
from statsmodels.genmod.families import Poisson

from reportgen.analysis.sites import describe_sampling, describe_sites
from reportgen.analysis.species import compose_years, describe_species
from reportgen.analysis.study import study_of
from reportgen.analysis.trend.verdict import assess_trend
from reportgen.config.analysis import AnalysisConfig
from tests.analysis.trapping import catches, series_of
from tests.series.helpers import build_file, only
from tests.support import SHARED, weekly_frame

FRAME = catches()


def species_of(series):
    return {one.name: one for one in describe_species(study_of(series, AnalysisConfig()))}


@pytest.mark.parametrize("per", ["collection", "none"])
def test_a_sites_mean_counts_the_collections_that_have_no_row_for_the_species(per):
    frame = FRAME[(FRAME.catch > 0) | (FRAME.species == "Culex")]
    vecdyn = frame.rename(columns={"date": "sample_end_date", "catch": "sample_value", "trap": "sample_location"})
    series = only(vecdyn, where={"species": "Aedes"}, per=per)
    expected = FRAME[FRAME.species == "Aedes"].groupby("trap").catch.agg(["size", "sum", "mean", "sem"])
    sites = describe_sites(series)
    assert [site.name for site in sites] == list(expected.sort_values("mean").index[::-1])
    for site in sites:
        assert (site.collections, site.total, site.mean, site.se) == pytest.approx(tuple(expected.loc[site.name]))
        assert 0 < site.low < site.mean < site.high


def test_a_site_is_not_flattered_by_being_sampled_in_summer():
    frame = catches("abcd", ["Culex"], 48)
    frame = frame[(frame.trap != "c") | frame.date.str[5:7].isin(["06", "07", "08"])]
    sites = {site.name: site for site in describe_sites(series_of(frame))}
    levels = np.exp(glm("catch ~ 0 + trap + date", frame, family=Poisson()).fit().params[:4])
    assert sites["c"].mean > sites["d"].mean
    assert [sites[name].relative for name in "abcd"] == pytest.approx(list(levels / levels.mean()), rel=0.01)


def test_a_site_that_shares_no_period_with_the_others_is_not_set_against_them():
    frame = FRAME[(FRAME.trap == "a") == (FRAME.date < "2015-04")]
    *others, last = describe_sites(series_of(frame))
    assert (last.name, last.thin, last.relative) == ("a", True, None)
    assert all(site.relative and not site.thin for site in others)


def test_densities_get_students_interval():
    frame = FRAME[FRAME.species == "Culex"].assign(catch=lambda rows: rows.catch / 7 + 0.01)
    top = describe_sites(series_of(frame))[0]
    own = frame.catch[frame.trap == top.name]
    assert (top.low, top.high) == pytest.approx(own.mean() + np.array([-2.030108, 2.030108]) * own.sem())


def test_a_species_record_is_what_choosing_it_gives():
    """One species has a dataset of its own, for fewer years and sites, and one of its counts is missing."""
    frame = FRAME[(FRAME.species == "Culex") | ((FRAME.date > "2016") & (FRAME.trap != "f"))]
    frame = frame.assign(datasetid=1 + (frame.species == "Aedes"), catch=frame.catch.mask(frame.index == 301))
    whole = series_of(frame)
    for name in ("Culex", "Aedes"):
        chosen, own = series_of(frame, where={"species": name}), whole.of_species(name)
        assert own.value[chosen.first - own.first :] == pytest.approx(chosen.value)
    years = frame.pivot_table("catch", frame.date.str[:4], "species", "sum")
    shares = [year.shares for year in compose_years(whole)]
    assert shares[0] == (1, None)
    assert shares[2] == pytest.approx(tuple(years.loc["2017", ["Culex", "Aedes"]] / years.loc["2017"].sum()))


def test_a_species_does_not_rise_because_richer_traps_were_added():
    frame = catches("abcdefgh", months=96)
    joined = 2015 + np.maximum(frame.trap.map("abcdefgh".index) - 1, 0)
    found = species_of(series_of(frame[frame.date.str[:4].astype(int) >= joined]))
    assert [(one.own.trend.course, one.own.season.evident) for one in found.values()] == [
        ("no clear change", True)
    ] * 2


def test_a_species_that_rises_is_told_from_one_that_does_not():
    frame = catches(months=72)
    growth = np.where(frame.species == "Aedes", 1.4 ** (frame.index / 144), 1)
    series = series_of(frame.assign(catch=(frame.catch * growth).round()))
    found = species_of(series)
    assert (found["Aedes"].own.trend.verdict, found["Culex"].own.trend.verdict) == ("rising", "no clear trend")
    alone = assess_trend(study_of(series.of_species("Aedes"), AnalysisConfig(alpha=0.025)))
    assert vars(found["Aedes"].own.trend.change) == pytest.approx(vars(alone.change))


def test_a_species_is_new_only_if_first_caught_in_the_last_year():
    rare = [("2015-01-01", "Listed", 0), ("2017-06-01", "Listed", 2), ("2017-07-01", "Unlisted", 1)]
    rare += [("2016-06-01", "Earlier", 1), ("2017-06-01", "Earlier", 1), ("2017-06-01", "Never", 0)]
    rare += [("2017-06-01", "NA", 3)]
    frame = pd.concat([FRAME, pd.DataFrame(rare, columns=["date", "species", "catch"]).assign(trap="a")])
    found = species_of(series_of(frame))
    assert {name: (one.first, one.absent_before) for name, one in found.items() if one.new} == {
        "Listed": ("2017-06-01", True),
        "Unlisted": ("2017-07-01", False),
    }
    assert [name for name, one in found.items() if one.own] == ["Culex", "Aedes"] and "Never" not in found
    assert not any(one.new for one in species_of(series_of(frame[frame.date > "2017"])).values())


def test_the_sampling_counts_collections_and_not_rows():
    frame = FRAME.assign(trap_type=np.where(FRAME.trap < "c", "gravid", "light"), sex="female")
    found = describe_sampling(series_of(frame))
    assert (found.collections, found.sites, found.first, found.last) == (216, 6, "2015-01-01", "2017-12-01")
    assert found.methods == {"trap_type": {"light": 144, "gravid": 72}}
    assert found.sexes_and_stages == {"sex": ("female",)}


def test_cases_by_place_are_no_fieldwork():
    assert only(weekly_frame(sites="abc")).fieldwork is None


@pytest.mark.realdata
@pytest.mark.parametrize("taxon", ["Culex erraticus", "Culex nigripalpus"])
def test_waltons_sites(taxon):
    (series,) = build_file(SHARED / "data/walton_two_species_2015_2017.csv", where={"taxon": taxon}).groups
    expected = pd.read_csv(SHARED / "data/walton_site_by_species.csv", index_col=["taxon", "site"]).loc[taxon]
    found = {f"{one.latitude} {one.longitude}": one for one in describe_sites(series)}
    assert found.keys() == set(expected.index)
    for name, one in found.items():
        assert (one.collections, one.total, one.mean, one.se) == pytest.approx(tuple(expected.loc[name]), rel=1e-9)
