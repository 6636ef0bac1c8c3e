"""What the overview shows of each group."""

from dataclasses import dataclass
from typing import Any

from reportgen.analysis.findings.groups import Rank, Standing
from reportgen.arrays import Floats
from reportgen.report.results import FORMAT, Results
from reportgen.series.series import Series

SPARKLINE_PERIODS = 160


@dataclass(frozen=True)
class Card:
    row: Results
    standing: Standing
    recent: Floats
    origin: Results


def make_card(folder: str, results: Results, series: Series) -> Card:
    latest, trend, summary = results["latest"], results["trend"], (results["description"] or {}).get("summary")
    usual = latest.get("usual", {})
    row = {
        "group": results["group"],
        "folder": folder,
        "series": {
            key: results["series"][key]
            for key in ("every", "label", "unit", "per", "observed", "zeros", "whole_numbers")
        },
        "spread": summary and summary["sd"],
        "latest": {key: latest[key] for key in ("date", "value", "status")} | {"usual": usual.get("median")},
        "threshold": latest.get("threshold"),
        "trend": {
            key: trend[key] for key in ("verdict", "p_value", "change", "per", "percent", "may_be_seasonal")
        },
    }
    standing = Standing(
        latest["date"], latest["status"], usual.get("score") or 0, trend["verdict"], trend["p_value"]
    )
    return Card(row, standing, series.usable[-SPARKLINE_PERIODS:], results["data"]["origin"])


def overview_results(
    cards: list[Card], ranking: list[Rank], failed: list[dict[str, Any]], alpha: float
) -> Results:
    groups = []
    for rank in ranking:
        row = cards[rank.index].row
        adjusted = {"verdict": rank.verdict, "adjusted_p_value": rank.adjusted_p_value}
        trend = row["trend"] | {"verdict_alone": row["trend"]["verdict"]} | adjusted
        groups.append(row | {"current": rank.current, "trend": trend})
    about = {"format": FORMAT, "alpha": alpha, "sparkline_periods": SPARKLINE_PERIODS}
    origin = {key: cards[0].origin[key] for key in ("kind", "names")}
    return about | {"origin": origin, "groups": groups, "failed": failed}
