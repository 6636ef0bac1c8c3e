"""A bulletin's `results.json`, whose keys are the variables of the user's texts, and its `all_series.csv`."""

import numpy as np

from reportgen.report.bulletin.members import Bulletin, Member, Roster
from reportgen.report.results import FORMAT, Results, plain
from reportgen.report.tables import Table, as_spreadsheet_text, series_table
from reportgen.series.series import Status

OWN_COLUMNS = ("measure", "date", "value", "low", "high", "status")


def bulletin_results(bulletin: Bulletin) -> Results:
    """With one measure and a total, also all that a report on the total would have."""
    rosters, origin = bulletin.rosters, bulletin.rosters[0].lead.series.about.origin
    own = {
        "format": FORMAT,
        "alpha": bulletin.alpha,
        "origin": _some(origin, "kind", "names"),
        "measures": {
            one.key: {
                "label": one.label,
                "date": one.newest or None,
                "threshold": one.threshold,
                "reference": one.reference,
            }
            for one in rosters
        },
        "totals": [
            _row(one, member) for one in rosters for member in one.members if member.card.seat.rung != "group"
        ],
        "groups": [_row(*pair) for pair in bulletin.each()],
        "failed": bulletin.failed,
    }
    return (rosters[0].lead.card.results or {}) | plain(own)


def all_series(bulletin: Bulletin) -> Table:
    pairs = [(roster, member) for roster in bulletin.rosters for member in roster.members]
    tables, lengths = [series_table(one.series) for _, one in pairs], [len(one.series) for _, one in pairs]

    def repeated(texts: list[str]) -> list[str]:
        return np.repeat(np.array([*map(as_spreadsheet_text, texts)], object), lengths).tolist()

    table: Table = {"measure": repeated([roster.key for roster, _ in pairs])}
    for at, column in enumerate(bulletin.by):
        labels = [one.series.about.group[at][1] if at < len(one.series.about.group) else "" for _, one in pairs]
        table[f"{column} (by)" if column in OWN_COLUMNS else as_spreadsheet_text(column)] = repeated(labels)
    table["date"] = [date for one in tables for date in one["date"]]
    for name in ("value", "low", "high"):
        table[name] = np.concatenate(
            [one.get(name, np.full(size, np.nan)) for one, size in zip(tables, lengths, strict=True)]
        )
    return table | {"status": [status for one in tables for status in one["status"]]}


def _row(roster: Roster, member: Member) -> Results:
    card, series, units, latest = member.card, member.series, member.units, member.card.latest
    observed = series.value[series.status == Status.OBSERVED]
    about = {
        "every": series.calendar.every,
        "label": units.label,
        "whole_numbers": units.whole,
        **vars(units.measure),
    }
    ends = {"low": series.low, "high": series.high}
    figures = {name: end[latest.position] if latest and end is not None else None for name, end in ends.items()}
    figures |= {
        "value": latest and latest.value,
        "usual": card.usual and card.usual.median,
        "alarm": member.alarming,
    }
    trend = _some(card.trend, "course", "p_value", "change", "per", "percent", "may_be_seasonal")
    return {
        "measure": roster.key,
        "group": dict(series.about.group),
        "folder": card.seat.folder or None,
        "stale": card.stale,
        "current": roster.is_current(member) if roster.newest else member.rank.current,
        "series": about | {"observed": len(observed), "zeros": int((observed == 0).sum())},
        "spread": units.spread,
        "latest": _some(card.standing, "date", "status") | figures,
        "threshold": latest and latest.threshold,
        "ratio": member.ratio,
        "trend": trend | _some(member.rank, "verdict", "adjusted_p_value") | {"verdict_alone": card.trend.verdict},
    }


def _some(value: object, *names: str) -> Results:
    return {name: getattr(value, name) for name in names}
