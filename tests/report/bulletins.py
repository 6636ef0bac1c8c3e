"""Bulletins of made-up findings, and the cases that bring out each of their sentences."""

from functools import partial

import numpy as np

from reportgen.analysis.findings.changes import Changes, Snapshot
from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.description import Point
from reportgen.analysis.findings.ratios import Ratio, Ratios
from reportgen.analysis.findings.stale import Stale
from reportgen.analysis.groups import rank_groups
from reportgen.report.bulletin.members import assemble
from reportgen.report.cards import Seat, make_card
from reportgen.series.measure import Measure
from reportgen.series.record import Choice, Notice
from reportgen.series.series import Breakdown, Pools, Status
from tests.report.cases import (
    FALL,
    FAR,
    LATE,
    LEVEL,
    OVER,
    RISE,
    STOPPED,
    TRAPS,
    UNDER,
    UNJUDGED,
    USUAL,
    WEAK,
    course,
    every,
    marked,
)
from tests.report.fieldwork_cases import TOWN, placed
from tests.report.made_up import SERIES, VALUES, varied


def bulletin(*measures, failed=(), grouped=True, ratios=()):
    """Each measure is a list of changes to the made-up findings, one for each group, or a name and such a list."""
    found = []
    for measure, changes in (one if isinstance(one, tuple) else ("", one) for one in measures):
        for number, one in enumerate(changes):
            one, name = dict(one), "ABCDEF"[number] if number < 6 else f"G{number}"
            rung, earlier = one.pop("rung", "group"), one.pop("earlier", None)
            about = {"series.about.group": (("zone", name),) * (grouped and rung != "total")}
            subject = varied(about | ({"series.about.label": measure} if measure else {}) | one)
            seat = Seat(measure, rung, f"groups/{name.lower()}/" * (rung == "group"))
            found.append((subject.series, make_card(seat, subject, earlier)))
    return assemble(found, partial(rank_groups, alpha=0.05), failed, 0.05, lambda name, _: dict(ratios).get(name))


def valued(value, status):
    return {"latest.value": value, "latest.status": status, "series.value": np.r_[VALUES[:-1], value]}


def species(count):
    names, parts = tuple(f"Culex {n}" for n in range(count)), np.arange(count)
    return {
        "series.breakdowns": (Breakdown("species", names, np.full(count, 44), parts, parts + 1.0, None, True),)
    }


def since(earlier_value, earlier_status, **changes):
    earlier = Snapshot({"2007-08-01": earlier_value}, "2007-08-01", earlier_status, None)
    return {"earlier": earlier, "changes": Changes(True, "2007-08-01", earlier_status, **changes)}


def pooled(tested):
    counts = [np.full(45, count) for count in (tested, 1, 400)]
    return {
        "series.pools": Pools(*counts, np.full(45, tested == 1), np.full(45, tested // 9), np.zeros(45, bool)),
        "series.measure": Measure("share", "", "sum", "tested", 1000, 1000, estimator="firth"),
    }


ALARM, SLUMP, JUST = valued(900, "far above usual"), valued(0, "far below usual"), valued(131, "far above usual")
CALM = valued(23, "usual")
SLUMP |= {"latest.usual.far_low": 9}
TOTAL, ENDS = {"rung": "total"}, {"series.low": VALUES - 9, "series.high": VALUES + 20}
OLD = {"stale": Stale("2007-09-01", "6 weeks")}
THIN = {"latest.recent_effort": 50}
EMPTY = {"latest": None, "series.about.group": (("zone", ""),)}
INDEX = {"series.measure": Measure("amount", "", "sum", "collection", estimator="firth")}
ENDED = {"series.value": VALUES[:30], "series.status": SERIES.status[:30], "latest": None}
BROKEN = {"measure": "", "group": {"zone": "North, upper"}, "error": "It broke."}
HIGHER = Ratio(2.5, 1.4, 4.46, 0.004, "higher", "sites", 12, 45)
LOWER = Ratio(0.3, 0.2, 0.45, 0, "lower", "paired", 6, 45)
UNCLEAR = Ratio(1.1, 0.001, 1200, 0.7, "no clear difference", "time", 8, 30)
NONE = Ratio(0, None, None, None, "no clear difference", "sites", 12, 45)
UNCOMPARED = (None, *map(Skipped, ("too_short", "constant", "not_applicable")))
BULLETINS = {
    "thresholds lead": lambda: bulletin([ALARM | UNDER, FAR | UNDER, USUAL | OVER, OVER, OVER | RISE]),
    "one at its threshold, and a late one": lambda: bulletin([ALARM | LATE | UNDER, OVER, OVER | LATE]),
    "none at its threshold": lambda: bulletin([UNDER, UNDER | FALL, UNDER | FALL]),
    "a threshold on a measure that lags": lambda: bulletin([USUAL], ("index", [UNDER | LATE])),
    "old alarms": lambda: bulletin([USUAL, USUAL, FAR | OVER | STOPPED, STOPPED | {"stale.ordinary": True}]),
    "one pool": lambda: bulletin([pooled(1)]),
    "all stale": lambda: bulletin([FAR | OLD | FALL]),
    "one alone": lambda: bulletin([USUAL]),
    "an alarm after a decline": lambda: bulletin([USUAL, ALARM | {"latest.usual.expected": 20}]),
    "far below": lambda: bulletin([USUAL, SLUMP, SLUMP | LATE]),
    "an alarm that may be chance": lambda: bulletin([JUST, *[CALM] * 44]),
    "one at its threshold, by chance": lambda: bulletin(
        ("cases", [JUST | OVER, valued(8, "far below usual") | {"latest.usual.far_low": 9}, *[CALM] * 12]),
        ("heat", [valued(0, "usual") | UNDER | LEVEL] * 14),
    ),
    "a group that left the total": lambda: bulletin([{}, ENDED, TOTAL | ALARM | RISE]),
    "a rise that was lost": lambda: bulletin([RISE | {"trend.path.rebound": Point("2006-01-01", 80)}, RISE]),
    "two of them": lambda: bulletin([JUST, JUST, *[CALM] * 22]),
    "a turn, and an unsteady fall": lambda: bulletin([RISE | course("rose, then fell", turn=99), RISE, {}, {}]),
    "many rising": lambda: bulletin([RISE | USUAL] * 8),
    "one trend by chance": lambda: bulletin([WEAK, {"series.value": 0 * VALUES}]),
    "two trends by chance": lambda: bulletin([WEAK, WEAK, {}]),
    "too short": lambda: bulletin([UNJUDGED | {"trend.verdict": "too short", "trend.p_value": None}]),
    "nothing complete": lambda: bulletin([EMPTY]),
    "one failed": lambda: bulletin([{}], failed=[BROKEN]),
    "a total": lambda: bulletin([{}, {}, TOTAL | ALARM | RISE | {"series.about.choices": (Choice("a", "b"),)}]),
    "groups of other sizes": lambda: bulletin([{}, {}, {"series.value": 900 * VALUES}]),
    "what is new": lambda: bulletin(
        [OVER | since(5, "far above usual", added=1, revised=1), UNDER | ALARM | since(999, "usual", removed=1)]
    ),
    "more that is new": lambda: bulletin([since(5, "usual", added=2, revised=2, removed=2)]),
    "only revisions": lambda: bulletin([since(5, "usual", revised=1)]),
    "nothing new": lambda: bulletin([since(5, "usual")]),
    "other settings": lambda: bulletin([{"changes": Changes(False)}]),
    "a district": lambda: bulletin(
        ("catch", [TRAPS | ENDS | species(2), TRAPS | ALARM | species(2), TRAPS | TOTAL | THIN]),
        ("infection", [pooled(9) | ENDS | species(2), pooled(1) | ALARM | LATE]),
        ("index", [INDEX | OVER, INDEX | TOTAL | OVER | {"series.about.notices": (Notice("no_zeros"),)}]),
    ),
    "a measure that is behind": lambda: bulletin(
        ("catch", [species(7), species(7), {"series.value": 900 * VALUES}]), ("deaths", [LATE | OLD] * 3)
    ),
    "weeks, the last one partial": lambda: bulletin(
        [
            every("epiweek"),
            every("epiweek") | marked(Status.PARTIAL, [43]) | pooled(18),
            every("epiweek") | {"series.first": every("epiweek")["series.first"] + 1, "latest.position": 43}
            | marked(Status.PARTIAL, [44]),
        ]
    ),
    "measures without groups": lambda: bulletin(
        ("cases", [ALARM | OVER | species(2)]), ("deaths", [SLUMP | UNDER]), ("tests", [valued(71, "usual")]),
        ("beds", [{"latest.previous": None}]), grouped=False,
    ),
    "measures with no history": lambda: bulletin(
        ("up", [UNJUDGED]), ("down", [UNJUDGED | valued(3, "cannot tell")]),
        ("near", [UNJUDGED | valued(71, "cannot tell")]), ("first", [UNJUDGED | {"latest.previous": None}]),
        grouped=False,
    ),
    "compared, and mapped": lambda: bulletin(
        [*[{}] * 5, TOTAL | placed(TOWN)], ratios={"": Ratios("A", (None, HIGHER, LOWER, UNCLEAR, NONE))}
    ),
    "compared by measure": lambda: bulletin(
        ("catch", [{}] * 5), ("deaths", [{}] * 4), ("tests", [{}]), ("beds", [{}]),
        ratios={
            "catch": Ratios("A", (None, HIGHER, HIGHER, LOWER, LOWER)), "deaths": Ratios("A", UNCOMPARED),
            "tests": Ratios("A", (None,)), "beds": Ratios("B", (None,)),
        },
    ),
}  # fmt: skip
