"""Each section's wording on made-up findings. `UPDATE_SNAPSHOTS=1` rewrites the snapshots, for review."""

import os
import re
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from reportgen.config.report import ReportConfig
from reportgen.report import sections
from reportgen.report.bulletin import compose as compose_bulletin
from reportgen.report.bulletin.files import bulletin_results
from reportgen.report.document import kept
from reportgen.report.look import Look
from reportgen.report.render import render_bulletin, render_report
from reportgen.report.sections import summary
from reportgen.report.wording import Wording, catalogue
from reportgen.series.measure import Measure
from reportgen.series.series import Status
from reportgen.table.ledger import LedgerStep
from tests.report.bulletins import BULLETINS
from tests.report.cases import SECTION_CASES, SHARE, SUMMARY, marked
from tests.report.made_up import SUBJECT, lines, varied

SNAPSHOTS = Path(__file__).with_name("wording")
WRITTEN = ["summary", *sections.WRITTEN]
TEXT, PAGE = (Look(None, ReportConfig(formats=formats), {}) for formats in ("json", "html"))


def words_of(section, subject):
    blocks = import_module(f"reportgen.report.sections.{section}").write(subject, subject.say.about(section))
    return [summary.dateline(subject)] * (section == "summary") + list(lines(kept(blocks)))


def all_words(report):
    yield from (report.title, report.dateline, *lines(report.front))
    for section in report.sections:
        yield from (f"# {section.heading}", *lines(section.blocks))


def snapshot(section):
    """The first case in full, and of each other the sentences that no earlier case has."""
    if section == "bulletin":
        reports = {name: compose_bulletin(make(), PAGE) for name, make in BULLETINS.items()}
        cases = {name: list(all_words(one)) for name, one in reports.items()}
    else:
        changes = {"as made up": {}} | SECTION_CASES.get(section, {})
        cases = {name: words_of(section, varied(change)) for name, change in changes.items()}
    text, seen = "", set()
    for name, words in cases.items():
        said = [sentence for line in words for sentence in re.split(r"(?<=[a-z\d%”]\.) (?=[A-Z\d“])", line)]
        text += f"== {name}\n" + "".join(f"{line}\n" for line in said if line not in seen)
        seen |= set(said)
    return text


@pytest.mark.parametrize("section", [*WRITTEN, "bulletin"])
def test_a_section_reads_as_in_its_snapshot(section):
    path, text = SNAPSHOTS / f"{section}.txt", snapshot(section)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(text, "utf-8")
    assert text == path.read_text("utf-8")


def test_the_snapshots_hold_every_sentence(monkeypatch):
    """So a sentence with a misspelt value cannot wait for a rare report, and none is left over."""
    said, fill = set(), Wording.vformat
    monkeypatch.setattr(Wording, "vformat", lambda say, text, *values: said.add(text) or fill(say, text, *values))
    for section in [*WRITTEN, "bulletin"]:
        snapshot(section)
    render_report(SUBJECT, PAGE)
    unsaid = {name for name, entry in catalogue().items() if not said.issuperset(np.atleast_1d(entry))}
    # The templates say these, in test_own_look.py and test_browser.py.
    assert {name for name in unsaid if not name.startswith("common.page.")} == set()


def test_no_sentence_holds_a_condition_and_each_plural_has_both_forms():
    assert not [name for name, entry in catalogue().items() if re.search(r"\{[%{]", str(entry))]
    ones, others = (
        {name.rpartition(".")[0] for name in catalogue() if name.endswith(form)} for form in (".one", ".other")
    )
    assert ones == others


def summary_text(changes):
    return render_report(varied(changes), TEXT)["summary.txt"].decode()


@pytest.mark.parametrize("code", ["no_value", "no_date", "no_effort"])
def test_three_dropped_rows_are_mentioned_when_three_periods_are_unsampled(code):
    steps = (LedgerStep("read", 50, 50), LedgerStep("not_sampled", 50, 45), LedgerStep(code, 45, 42))
    text = summary_text(marked(Status.NOT_SAMPLED, [3, 9, 20]) | {"series.about.ledger": steps})
    assert f"3 were not sampled. 3 rows had no {code.removeprefix('no_')}." in text
    assert "5 rows" not in text


@pytest.mark.parametrize("case", ["stale", "a group that stopped", "a group out of its season"])
def test_stale_data_is_said_first_and_nothing_passes_for_the_present(case):
    subject = varied(SUMMARY[case])
    first = summary_text(SUMMARY[case]).split("\n\n")[1].partition(". ")[0]
    assert "after September 2007" in first and ("out of date" in first) != subject.stale.ordinary
    words = [line for section in WRITTEN for line in words_of(section, subject)]
    assert not re.findall(
        r"(?i)latest|so far|since January|forecast (?:for|is)|\[Far above|\[Action", " ".join(words)
    )


def test_the_bulletin_leads_with_the_groups_at_their_threshold():
    made = BULLETINS["thresholds lead"]()
    files = render_bulletin(made, PAGE)
    opening = files["summary.txt"].decode().split("\n\n")[1]
    assert opening.startswith("Dengue reached the action threshold of 100 in D (112), E (112) and C (112) in Sep")
    assert re.findall(r'report.html">(\w)<', files["report.html"].decode())[:5] == list("CDEAB")
    assert [row["group"]["zone"] for row in bulletin_results(made)["groups"]] == list("DECAB")


def test_the_bulletin_takes_no_old_alarm_for_a_new_one():
    made = BULLETINS["old alarms"]()
    text = render_bulletin(made, TEXT)["summary.txt"].decode()
    assert "None of the 2 series that could be judged was far from usual" in text
    assert "The data of C is out of date" in text and "reached" not in text
    assert [bool(row["stale"]) for row in bulletin_results(made)["groups"]] == [False, False, True, True]


def test_the_residual_check_is_not_called_ljung_box():
    (row,) = (line for line in words_of("checks", SUBJECT) if line.startswith("  Independence"))
    assert "Portmanteau (reportgen’s own) p\xa0=\xa00.25" in row and "Ljung" not in row and "0.016" not in row
    without_memory = varied(
        {"description.memory.ljung_box": SUBJECT.findings.models.models["line"].checks.overdispersion}
    )
    assert "Ljung" not in " ".join(words_of("methods", without_memory))


def test_a_share_is_never_per_tested():
    words = " ".join(line for section in WRITTEN for line in words_of(section, varied(SHARE)))
    assert "stood at 62%" in words and "percentage points" in words and "per tested" not in words


@pytest.mark.parametrize(
    ("assumed", "rows", "verb"), [(False, 1, "stood at"), (False, 4, "averaged"), (True, 1, "came to")]
)
def test_only_one_reading_of_a_known_level_stood_at_its_value(assumed, rows, verb):
    changes = {"series.measure": Measure(assumed=assumed), "series.rows": np.full(len(SUBJECT.series), rows)}
    assert f" {verb} 112" in summary_text(changes)
