"""Ratios of groups, against statsmodels and by simulation."""

import json

import numpy as np
import pytest
from scipy.stats import t as student
from statsmodels.formula.api import glm
from statsmodels.genmod.families import Poisson
from statsmodels.stats.contingency_tables import StratifiedTable

from benchmarks.ratio_coverage import TRUTH, simulate
from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.ratios import compare_groups
from reportgen.config.analysis import AnalysisConfig
from reportgen.series.measure import Measure
from reportgen.series.record import About
from tests.analysis.trapping import KEYS, catches, groups_of
from tests.support import make_series, write_project

FRAME = catches("abcdefgh", months=24).assign(zone=lambda rows: np.where(rows.trap.isin([*"aceg"]), "N", "S"))
# The south is sampled less in winter, which flatters its plain mean.
UNEVEN = FRAME[
    (FRAME.species == "Culex") & (FRAME.trap.isin([*"abceg"]) | FRAME.date.str[5:7].between("05", "09"))
]


def ratio_of(frame, by, reference, **settings):
    return compare_groups(groups_of(frame, by=by), reference, AnalysisConfig(**settings)).groups


def mantel_haenszel(frame):
    """statsmodels has it for risks, whose formula is the same with the effort for the number of trials."""
    sums = frame.groupby(["date", "zone"]).catch.agg(["sum", "size"]).unstack().dropna()
    caught, effort = sums["sum"][["S", "N"]].to_numpy(), 10_000 * sums["size"][["S", "N"]].to_numpy()
    return StratifiedTable(list(np.stack([caught, effort - caught], axis=2))).riskratio_pooled


def test_zones_are_compared_within_periods_with_their_sites_as_replicates():
    _, found = ratio_of(UNEVEN, "zone", "n")
    assert (found.design, found.replicates, found.periods) == ("sites", 8, 24)
    assert found.estimate == pytest.approx(mantel_haenszel(UNEVEN))
    means = UNEVEN.groupby("zone").catch.mean()
    modelled = np.exp(glm("catch ~ zone + date", UNEVEN, family=Poisson()).fit().params["zone[T.S]"])
    assert found.estimate == pytest.approx(modelled, rel=0.02) and 1.2 * modelled < means.S / means.N
    without = np.log(
        [[mantel_haenszel(UNEVEN[UNEVEN.trap != trap]) for trap in zone] for zone in ("aceg", "bdfh")]
    )
    se = np.sqrt(3 * without.var(axis=1).sum())
    assert student.ppf(0.975, 6) < np.log(found.high / found.estimate) / se <= student.ppf(0.975, 2)


def test_species_are_paired_by_site_so_that_the_sites_differences_cancel():
    found, _ = ratio_of(FRAME, "species", "Culex")
    totals = FRAME.groupby("species").catch.sum()
    assert (found.design, found.verdict, found.estimate) == (
        "paired",
        "lower",
        pytest.approx(totals.Aedes / totals.Culex),
    )
    assert 0.2 < found.low < 1 / 3 < found.high < 0.5
    _, inverse = ratio_of(FRAME, "species", "Aedes")
    assert (inverse.low, inverse.high) == pytest.approx((1 / found.high, 1 / found.low))


def test_single_sites_are_compared_over_stretches_of_time_without_the_ignored():
    frame = FRAME[FRAME.trap.isin([*"ah"])]
    _, found = ratio_of(frame, "trap", "a", ignore=[{"end": "2015-06"}])
    totals = frame[frame.date > "2015-07"].groupby("trap").catch.sum()
    assert (found.design, found.periods, found.estimate) == ("time", 18, pytest.approx(totals.h / totals.a))


def test_plain_totals_are_compared_as_totals_however_many_sites_they_have():
    frame = FRAME.assign(
        sample_end_date=FRAME.date, sample_value=FRAME.catch, zone=np.where(FRAME.trap == "a", "N", "S")
    )
    groups = groups_of(frame, date="sample_end_date", value="sample_value", per="none", by="zone")
    _, found = compare_groups(groups, "N", AnalysisConfig()).groups
    totals = frame.groupby("zone").catch.sum()
    assert (found.design, found.estimate) == ("time", pytest.approx(totals.S / totals.N))


@pytest.mark.parametrize("case", [{"sites": (6, 6), "late": True}, {"sites": (8, 8), "paired": True}])
def test_the_interval_holds_the_truth_about_as_often_as_it_says(case):
    random, settings = np.random.default_rng(0), AnalysisConfig(alpha=0.2)
    found = [compare_groups(simulate(random, **case), "A", settings).groups[1] for _ in range(150)]
    assert 0.72 < np.mean([one.low < TRUTH < one.high for one in found]) < 0.9


def test_what_cannot_be_compared_says_why():
    def compared(*columns, unit=""):
        abouts = [About("value", group=(("place", name),)) for name in "ABC"]
        groups = [
            make_series(one, about=about, measure=Measure(unit=unit))
            for one, about in zip(columns, abouts, strict=False)
        ]
        return compare_groups(groups, "A", AnalysisConfig()).groups[1]

    some = np.arange(1.0, 13)
    assert compared(some, some + 1, unit="°C") == compared(some, some - 2) == Skipped("not_applicable")
    assert compared(some, np.where(some < 4, 1, np.nan)) == Skipped("too_short", 4, 3)
    assert compared(0 * some, some) == Skipped("constant")
    assert (compared(some, 0 * some).estimate, compared(some, 1 * (some == 5)).low) == (0, None)
    assert compared(some, some).verdict == "no clear difference"


def test_a_bulletin_compares_and_maps_its_groups_and_is_rebuilt(cli, tmp_path):
    frame = FRAME.assign(lat=40 + FRAME.trap.map("abcdefgh".index) / 50, lon=-105)
    report = {"formats": ["html"], "group_reports": False, "sections": ["species", "sites", "ratios"]}
    config = write_project(tmp_path, frame, series=KEYS | {"by": "zone"}, analysis={"compare": "N"}, report=report)
    cli("run", config)
    folder = tmp_path / "output/demo"
    ratios = {
        row["group"]["zone"]: row["ratio"] for row in json.loads((folder / "results.json").read_bytes())["groups"]
    }
    totals = frame.groupby("zone").catch.sum()
    assert ratios["N"] is None and ratios["S"]["estimate"] == pytest.approx(totals.S / totals.N)
    page = (folder / "report.html").read_text("utf-8")
    assert "as a multiple of N" in page and "at each site, in December 2016" in page
    assert "identical" in cli("reproduce", folder).output
    result = cli("check", config, "--set", "analysis.compare=North")
    assert result.exit_code == 2 and "the groups are: N; S." in result.stderr
