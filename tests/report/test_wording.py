"""Page one's wording on fixed findings. `UPDATE_SNAPSHOTS=1` rewrites the snapshot, to be read in review."""

import os
from copy import deepcopy
from pathlib import Path
from typing import get_args

import pytest

from reportgen.analysis.findings.common import Reason
from reportgen.config.report import ReportConfig
from reportgen.report.look import Look
from reportgen.report.pages import render_text, report_context
from reportgen.report.sandbox import environment_for
from reportgen.series.record import NoticeCode, StepCode

LOOK = Look(None, ReportConfig(), {})
SNAPSHOT = Path(__file__).with_name("wording.txt")
BASE = {
    "group": {},
    "alpha": 0.05,
    "series": {
        "label": "Dengue",
        "unit": "cases",
        "per": "",
        "additive": True,
        "every": "week52",
        "season_start": 5,
        "periods": 900,
        "observed": 900,
        "not_sampled": 0,
        "partial": 0,
        "filled": 0,
        "first": "1990-04-30",
        "provisional": None,
        "whole_numbers": True,
        "closed": [],
        "closing_gap": 0,
    },
    "description": {"summary": {"sd": 50, "mean": 34}},
    "latest": {
        "date": "2007-09-10",
        "value": 112,
        "status": "above usual",
        "position": 899,
        "adjacent": True,
        "previous": {"date": "2007-09-03", "value": 71},
        "drivers": {},
        "recent_effort": None,
        "threshold": None,
        "usual": {
            "cycle": "year",
            "seasons": [2002, 2003, 2004, 2005, 2006],
            "values": 25,
            "median": 23,
            "low": 17,
            "high": 41,
            "expected": None,
        },
        "to_date": {
            "kind": "total",
            "cycle": "year",
            "periods": 20,
            "missing": 0,
            "ended": False,
            "value": 843,
            "usual": 227,
        },
    },
    "trend": {
        "verdict": "no clear trend",
        "evidence": "fluctuation",
        "n": 900,
        "short_record": False,
        "may_be_seasonal": False,
        "per": "year",
        "percent": False,
        "change": {"estimate": 0.4, "low": -9.1, "high": 9.9},
        "step": None,
        "too_short": None,
    },
    "forecast": {
        "periods": [{"date": "2007-09-17", "position": 900, "forecast": 104.2, "lo80": 81.3, "hi80": 130.4}],
        "backtest": {"beats_naive": True, "beats_seasonal_naive": True, "cycle": "year"},
    },
    "data": {"ledger": [], "notices": []},
    "changes": None,
}
RISE = {"trend.verdict": "rising", "trend.change": {"estimate": 3.14, "low": 1.2, "high": 5.1}}
CASES = {
    "above the usual range": {},
    "a tie, and a single case": {"latest.value": 1, "latest.previous.value": 1, "latest.status": "below usual"},
    "after a gap, with one driver": {
        "latest.adjacent": False,
        "latest.previous.date": "2007-08-06",
        "latest.status": "far above usual",
        "latest.drivers": {"site": [{"name": "Mill Creek", "value": 80, "usual": 4, "share": 0.71}]},
        "latest.threshold": {"value": 100, "reached": True, "streak": 3},
        "series.not_sampled": 4,
        "series.partial": 1,
        "series.provisional": {"date": "2007-09-17", "value": 12},
    },
    "a clear rise in percent": RISE | {"trend.evidence": "clear", "trend.percent": True},
    "a rise within one year": RISE
    | {"trend.evidence": "some", "trend.per": "month", "trend.may_be_seasonal": True},
    "a step": {"trend.step": {"last_before": "1998-12-24", "before": 60.2, "after": 21.7}},
    "a forecast that did not beat the naive one": {"forecast.backtest.beats_naive": False},
    "too short for anything": {
        "latest.status": "cannot tell",
        "latest.usual": {"skipped": "too_short", "needed": 3},
        "latest.to_date": None,
        "series.periods": 5,
        "series.first": "2007-08-13",
        "trend.verdict": "too short",
        "trend.n": 5,
        "trend.too_short": {"skipped": "too_short", "needed": 18, "found": 5},
        "forecast": {"skipped": "too_short", "needed": 8, "found": 5},
    },
    "steady growth, at the season's end": {"latest.usual.expected": 130.2, "latest.to_date.ended": True},
    "little effort, and nothing since": {
        "series.per": "collection",
        "latest.effort": 22,
        "latest.recent_effort": 44,
        "series.closing_gap": 3,
        "series.not_sampled": 3,
        "series.last": "2007-10-01",
    },
    "all zeros": {"description.summary": {"sd": 0, "mean": 0}, "latest.value": 0},
    "a rate with no zeros, since an earlier report": {
        "series.label": "Aedes aegypti per trap-night",
        "series.unit": "",
        "series.per": "trap_night",
        "series.additive": False,
        "latest.to_date.kind": "mean",
        "data.notices": [{"code": "no_zeros"}],
        "changes": {
            "comparable": True,
            "earlier_latest": "2007-09-03",
            "earlier_status": "usual",
            "earlier_trend": "no clear trend",
            "added": 1,
            "revised": 2,
            "removed": 0,
        },
    },
}


def findings(changes):
    results = deepcopy(BASE)
    for path, value in changes.items():
        *parents, key = path.split(".")
        block = results
        for parent in parents:
            block = block[parent]
        block[key] = value
    return results


def macros(name):
    return environment_for({}).get_template(name).make_module(report_context(BASE, LOOK))


def test_page_one_reads_as_in_the_snapshot():
    text = "\n".join(
        f"== {name}\n"
        + render_text("summary.txt", report_context(findings(changes), LOOK), LOOK).replace("\n\n", "\n")
        for name, changes in CASES.items()
    )
    if os.environ.get("UPDATE_SNAPSHOTS"):
        SNAPSHOT.write_text(text, "utf-8")
    assert text == SNAPSHOT.read_text("utf-8")


@pytest.mark.parametrize("reason", get_args(Reason))
def test_each_reason_has_words(reason):
    assert len(macros("prose/common.html").why({"skipped": reason, "needed": 3, "found": 1}).split()) > 3


@pytest.mark.parametrize("code", get_args(NoticeCode))
def test_each_notice_has_a_sentence(code):
    note = {
        "code": code,
        "count": 2,
        "column": "sample_sex",
        "names": ["2020-01-06", "2020-01-13"],
        "counts": [5, 1],
    }
    assert macros("prose/data.html").notice(note).strip().endswith(".")


def test_each_step_of_the_ledger_has_words():
    assert set(macros("prose/data.html").steps) == set(get_args(StepCode))
