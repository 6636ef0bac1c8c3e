"""Many groups at once: the most unusual first, and trends that allow for the number of tests.

Benjamini and Hochberg (1995), Controlling the false discovery rate, JRSS B 57, 289-300.
"""

from collections.abc import Sequence

from reportgen.analysis.findings.groups import Rank, Standing

STATUS_ORDER = ("far above usual", "far below usual", "above usual", "below usual", "usual", "cannot tell")


def rank_groups(standings: Sequence[Standing], alpha: float) -> list[Rank]:
    from scipy.stats import false_discovery_control  # The process that gathers the standings needs no SciPy.

    tested = {index: group.p_value for index, group in enumerate(standings) if group.p_value is not None}
    adjusted = dict(zip(tested, map(float, false_discovery_control(list(tested.values()))), strict=True))
    newest = max(group.date or "" for group in standings)
    ranks = [
        Rank(
            index,
            current=group.date == newest,
            verdict="no clear trend"
            if adjusted.get(index, 0) >= alpha and group.verdict != "too short"
            else group.verdict,
            adjusted_p_value=adjusted.get(index),
        )
        for index, group in enumerate(standings)
    ]
    return sorted(ranks, key=lambda rank: (not rank.current, *_unusualness(standings[rank.index])))


def _unusualness(group: Standing) -> tuple[int, float]:
    return STATUS_ORDER.index(group.status), -abs(group.score)
