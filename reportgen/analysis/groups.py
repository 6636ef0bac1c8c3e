"""Many series at once: the most unusual first, with alarms and trends that allow for the number of tests.

Benjamini and Hochberg (1995), Controlling the false discovery rate, JRSS B 57, 289-300.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import stdtr, stdtrit
from statsmodels.stats.multitest import fdrcorrection

from reportgen.analysis.findings.groups import Rank, Standing
from reportgen.analysis.latest.alert import LEVEL

STATUS_ORDER = ("far above usual", "far below usual", "above usual", "below usual", "usual", "cannot tell")
FREEDOM = 20
"""Of the t distribution that carries one series' alarm level further out. `bulletin_calibration.py` tests it."""


def rank_groups(measures: Sequence[Sequence[Standing]], alpha: float) -> list[list[Rank]]:
    """Trends are corrected within each measure, and alarms over the whole bulletin."""
    ranks = [_rank(standings, alpha) for standings in measures]
    judged = {
        (row, at): standing
        for row, standings in enumerate(measures)
        for at, standing in enumerate(standings)
        if standing.usual and (ranks[row][at].current or standing.status.startswith("far"))
    }
    for side in ("above", "below"):
        rare = fdrcorrection([_rarity(standing, side) for standing in judged.values()], alpha)[0]
        for ((row, at), standing), is_rare in zip(judged.items(), rare, strict=True):
            if is_rare or (len(judged) == 1 and standing.status.startswith("far")):
                ranks[row][at] = replace(ranks[row][at], alarm=True)
    return ranks


def _rank(standings: Sequence[Standing], alpha: float) -> list[Rank]:
    tested = {at: group.p_value for at, group in enumerate(standings) if group.p_value is not None}
    adjusted = dict(zip(tested, fdrcorrection(list(tested.values()))[1].tolist(), strict=True))
    newest = max(group.date or "" for group in standings)

    def urgency(at: int) -> tuple[bool, int, float]:
        group = standings[at]
        return (
            group.date != newest,
            STATUS_ORDER.index(group.status),
            -abs(group.usual.score if group.usual else 0),
        )

    places = np.argsort(sorted(range(len(standings)), key=urgency)).tolist()
    return [
        Rank(
            place,
            current=group.date == newest,
            verdict="no clear trend"
            if adjusted.get(at, 0) >= alpha and group.verdict != "too short"
            else group.verdict,
            adjusted_p_value=adjusted.get(at),
        )
        for at, (group, place) in enumerate(zip(standings, places, strict=True))
    ]


def _rarity(standing: Standing, side: str) -> float:
    """The chance of a value so far out, given that the alarm level has the chance that it was set for."""
    if not (usual := standing.usual) or standing.status != f"far {side} usual":
        return 1
    points = np.array([usual.median, usual.alert if side == "above" else usual.far_low, standing.value])
    # The root tames a long upper tail, but would make a small count's zero look rare.
    middle, level, value = np.sqrt(points) if side == "above" and points.min() >= 0 else points
    reach = max((value - middle) / (level - middle), 1) if level != middle else np.inf
    return float(stdtr(FREEDOM, -reach * stdtrit(FREEDOM, LEVEL)))
