import pickle

import numpy as np
import pandas as pd
import pytest

from reportgen.config.series import SeriesConfig
from reportgen.config.source import SourceConfig
from reportgen.series.build import build_series
from reportgen.sources.fetched import Fetched, LocalFile, Origin
from reportgen.table.source import open_source
from tests.series.helpers import build_file, days, notices, offered, refusal, statuses, steps, table, values

HEADER = "title,species,sample_end_date,sample_location,sampling_method,sample_value\n"
# Simulated. Week 1 has three collections, one of them empty; week 2 has none; week 3 has two.
TRAPS = HEADER + (
    "A,Culex pipiens,2024-06-03,North,light,6\n"
    "A,Aedes vexans sensu lato,2024-06-03,North,light,3\n"
    "A,culex pipiens,2024-06-03,North,gravid,3\n"
    "A,BLANK,2024-06-04,South,light,\n"
    "A,Aedes vexans sensu lato,2024-06-17,North,light,8\n"
    "A,Aedes vexans sensu lato,2024-06-17,South,light,2\n"
)
CULEX = {"species": "Culex pipiens"}


def test_collections_are_counted_before_the_species_is_chosen(series):
    found = series(TRAPS, where=CULEX)
    assert (values(found), found.effort.tolist()) == ([3, None, 0], [3, 0, 2])
    assert statuses(found) == ["observed", "not sampled", "observed"]
    assert (found.about.label, found.measure.per) == ("Culex pipiens per collection", "collection")
    assert notices(found)["implied_zeros"].count == 3
    assert notices(found)["mixed"].names == ("gravid", "light")


def test_a_filter_on_place_or_method_narrows_the_effort(series):
    assert values(series(TRAPS, where={**CULEX, "sampling_method": "light"})) == [3, None, 0]
    assert values(series(TRAPS, where={**CULEX, "sample_location": "North"})) == [4.5, None, 0]


def test_blank_is_effort_and_no_species(built, series):
    pooled = series(TRAPS)
    assert (values(pooled), steps(pooled)) == ([4, None, 5], {"empty_trap": 1})
    assert pooled.about.notices[1].names == ("Aedes vexans sensu lato", "Culex pipiens")
    assert [values(group) for group in built(TRAPS, by="species").groups] == [[1, None, 5], [3, None, 0]]
    assert [values(group) for group in built(TRAPS, by="sample_location", where=CULEX).groups] == [
        [4.5, None, 0],
        [0, None, 0],
    ]


def test_breakdowns_add_up_to_the_series(series):
    found = series(TRAPS)
    sites, species = found.breakdowns
    assert (sites.names, sites.total.tolist(), sites.effort.tolist()) == (
        ("North", "South"),
        [12, 0, 8, 2],
        [2, 1, 1, 1],
    )
    assert np.bincount(species.period, species.total).tolist() == np.nan_to_num(found.total).tolist()


def test_a_missing_row_is_a_zero_only_where_the_species_is_recorded(series):
    found = series(TRAPS + "B,Ixodes ricinus,2024-06-04,Wood,drag,9\n", where=CULEX)
    assert (values(found), notices(found)["not_recorded"].count) == ([3, None, 0], 1)


def test_a_catch_that_was_not_written_down_is_no_zero(series):
    assert values(series(TRAPS + "A,Culex pipiens,2024-06-04,East,light,NA\n", where=CULEX))[0] == 3


def test_a_failed_trap_is_no_effort(series):
    text = table("sample_end_date,sample_location,sample_value,ok", ["2024-06-03"] * 3, "abc", [4, 2, 0], "YYN")
    assert values(series(text, sampled={"ok": "y"})) == [3]


def test_naming_an_aggregation_gives_plain_totals(series):
    for keys in ({"aggregate": "sum"}, {"per": "none"}):
        found = series(TRAPS, where=CULEX, **keys)
        assert (values(found), found.effort, found.measure.additive) == ([9, None, 0], None, True)
    assert "series.per=none" in refusal(series, TRAPS, aggregate="max", per="collection")


def test_a_filter_that_matches_nothing_suggests_near_names(series):
    assert "Did you mean 'Aedes vexans sensu lato'?" in refusal(series, TRAPS, where={"species": "Aedes vexans"})
    assert "pipiens'" in refusal(series, TRAPS, where={"taxon": "Culex pipens"})
    assert notices(series(TRAPS, where={"species": ["Culex pipiens", "Culex x"]}))["unmatched"].names == (
        "Culex x",
    )


NIGHTS = "sample_start_date,sample_end_date,sample_location,value\n"
NIGHTS += "2024-06-03,2024-06-06,a,9\n2024-06-04,2024-06-04,b,3\n"


def test_trap_nights_need_every_start_date(series):
    assert (values(series(NIGHTS)), series(NIGHTS).measure.per) == ([3], "trap_night")
    lacking = NIGHTS.replace("\n2024-06-04", "\n")
    assert (values(series(lacking)), series(lacking).measure.per) == ([6], "collection")
    assert "row 3" in refusal(series, lacking, per="trap_night")
    assert "row 2: '2004-06-03'" in refusal(series, NIGHTS.replace("2024-06-03", "2004-06-03"))


def test_a_file_without_empty_traps_says_so(series):
    assert "no_zeros" in notices(series(NIGHTS))
    assert "no_zeros" in notices(series(TRAPS.replace("A,BLANK,2024-06-04,South,light,\n", ""), where=CULEX))
    assert "no_zeros" not in notices(series(TRAPS))


def test_different_units_are_never_added(series):
    text = table(
        "sample_end_date,value,measurement_unit", days("2024-06-03", 2), [1, 2], ["individuals", "per shoot"]
    )
    assert series(text, **offered(refusal(series, text))[0]).measure.unit == "individuals"


def test_a_row_in_two_datasets_counts_once_and_a_repeat_in_one_is_kept(series):
    row = "Culex pipiens,2024-06-03,North,light,6\n"
    text = HEADER + f"A,{row}A,{row}B,{row}B,Culex pipiens,2024-06-03,South,light,2\n"
    found = series(text)
    assert (values(found), steps(found), notices(found)["repeats"].count) == ([7], {"duplicate": 1}, 1)
    assert values(series(text, duplicates="keep")) == [10]


def test_cached_datasets_may_differ_in_their_columns(tmp_path):
    first = pd.DataFrame(
        {"species": "Culex", "sample_end_date": days("2024-06-03", 2, "7D"), "sample_value": ["1", "2"]}
    )
    frames = [first, first.assign(sample_sex=None), first[1:].assign(sample_sex="male")]
    for at, frame in enumerate(frames):
        frame.astype("string").to_parquet(tmp_path / f"{at}")
    files = tuple(LocalFile(tmp_path / f"{at}", f"dataset {at}", f"{at}", at + 1) for at in range(3))
    source = open_source(Fetched(files, Origin("vecdyn")), SourceConfig(vecdyn=[1]), SeriesConfig())
    found = build_series(source, SeriesConfig()).groups[0]
    assert (values(found), steps(found)) == ([1, 4], {"duplicate": 2})


def test_old_and_new_exports_stack(tmp_path):
    (tmp_path / "new.csv").write_text("species,sample_end_date,sample_value\nCulex,2024-06-10,2\n")
    (tmp_path / "old.csv").write_text("taxon,sample_end_date,value\nCulex,2024-06-03,1\n")
    assert values(build_file(tmp_path / "*.csv", where={"species": "Culex"}).groups[0]) == [1, 2]


def test_an_export_is_credited_without_its_contacts(series):
    text = (
        "title,citation,dataset_license,contact_name,email,sample_end_date,sample_value\n"
        "Simulated,Simulated doi:10.1234/abc. <lab@example.org>,CC0,The Contact,lab@example.org,2024-06-03,1\n"
    )
    found = series(text)
    (credit,) = found.about.origin.credits
    assert (credit.title, credit.doi, credit.licence) == ("Simulated", "10.1234/abc", "CC0")
    assert b"example.org" not in pickle.dumps(found)
    assert b"Contact" not in pickle.dumps(found)
    assert "personal data" in refusal(series, text, by="contact_name")


def test_any_table_of_catches_can_be_divided_by_collections(series):
    text = "date,trap,species,count\n2024-06-03,1,a,4\n2024-06-03,1,b,1\n2024-06-03,2,b,1\n"
    assert values(series(text, per="collection", where={"species": "a"})) == [2]


@pytest.mark.parametrize("by", [(), "species"])
def test_weather_on_each_row_counts_once(built, by):
    text = table(
        "species,sample_end_date,sample_location,sample_value,rain",
        "aabb",
        ["2024-06-03"] * 4,
        "xyxy",
        [1] * 4,
        [5] * 4,
    )
    assert built(text, by=by, every="day", covariates={"rain": "sum"}).groups[0].covariates["rain"].tolist() == [5]
