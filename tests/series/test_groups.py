from dataclasses import asdict

import numpy as np

from tests.series.helpers import days, refusal, table, values

MONTHS = days("2020-01-01", 36, "MS")


def names(built):
    return [group.about.group[0][1] for group in built.groups]


def test_thin_and_all_zero_groups_are_returned(built):
    text = table(
        "date,g,cases", MONTHS + MONTHS[:3] + MONTHS[:12], "A" * 36 + "BBB" + "C" * 12, [*range(39)] + [0] * 12
    )
    found = built(text, by="g")
    assert [(len(group), group.about.ledger[0].rows_in) for group in found.groups] == [(36, 36), (3, 3), (12, 12)]
    assert values(found.groups[2]) == [0] * 12


def test_labels_stay_as_they_are_written(built):
    labels = ["NA", "007", "7", "A/B", "a b", "A B", "..", "東京", "<script>", "{{ 7*7 }}", "=1+1", ""]
    found = built(table("date,region,cases", MONTHS[:1] * 12, labels, range(12)), by="region")
    assert {name: values(group)[0] for name, group in zip(names(found), found.groups, strict=True)} == {
        label or "(empty)": at for at, label in enumerate(labels)
    }


def test_a_filter_tells_007_from_7_and_finds_na(series):
    text = table("date,site,cases", MONTHS[:1] * 3, ["007", "7", "NA"], [1, 2, 4])
    assert [values(series(text, where={"site": site})) for site in ("007", 7, "NA")] == [[1], [2], [4]]


def test_a_group_does_not_change_with_another_group_s_rows(built):
    text = table("date,g,cases", MONTHS * 2, "A" * 36 + "B" * 36, [5, 6, 7] * 24)
    before, after = built(text, by="g"), built(text + "2023-01-01,B,9\n2023-02-01,B,\n2023-02-01,0,1\n", by="g")
    assert names(after) == ["0", "A", "B"]
    np.testing.assert_equal(asdict(before.groups[0]), asdict(after.groups[1]))


def test_a_line_list_s_groups_share_its_span(built):
    text = table("date,county", days("2024-06-03", 21), ["North", "South"] * 3 + ["South"] * 15)
    assert [values(group) for group in built(text, by="county", every="week", aggregate="count").groups] == [
        [3, 0, 0],
        [4, 7, 7],
    ]


def test_too_many_groups_are_refused(built, monkeypatch):
    monkeypatch.setattr("reportgen.series.groups.MAX_GROUPS", 5)
    assert "gives 36 groups" in refusal(built, table("date,g,cases", MONTHS, range(36), range(36)), by="g")
