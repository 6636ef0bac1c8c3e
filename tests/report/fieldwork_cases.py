"""Made-up sites and species, and the changes to them that bring out each sentence."""

import json
from dataclasses import replace
from typing import get_args

import numpy as np

from reportgen.analysis.findings.fieldwork import Composition, OwnCourse, Sampling, Site, Species
from reportgen.analysis.findings.latest import Untimed, UntimedReason
from reportgen.series.measure import Measure
from reportgen.series.record import Notice
from reportgen.series.series import Breakdown, Fieldwork, OwnRecord, SiteCatches, SpeciesCatch
from tests.report.made_up import DESCRIPTION, HIGHEST, TREND, VALUES

CATCH = Measure("amount", "", "sum", "trap_night")
RECORD = OwnRecord(VALUES, np.ones(45), None, False)
NAMES = ["Culex pipiens", "Aedes vexans", "Aedes japonicus"]
MAIN = tuple(SpeciesCatch(name, 1, 1, "2004-01-05", False, RECORD) for name in NAMES)
WORK = Fieldwork(CATCH, 90, 180, "2004-01-05", "2007-09-24", VALUES, 3, {}, {}, None, MAIN)
OWN = OwnCourse(12, HIGHEST, DESCRIPTION.profiles[0], TREND, False)
RARE = Species("Aedes japonicus", 4, 0.004, 1, "2007-06-04", False, True, None)
COMMON = (
    Species(NAMES[0], 700, 0.7, 3, "2004-01-05", False, False, OWN),
    Species(NAMES[1], 296, 0.296, 2, "2004-05-03", False, False, OWN),
)
YEARS = (
    Composition(2004, True, 300, (0.9, 0.1), 0),
    Composition(2006, True, 400, (0.55, 0.45), 0),
    Composition(2007, False, 300, (0.5, 0.48), 0.02),
)
CAUGHT = {"series.fieldwork": WORK, "species": (*COMMON, RARE), "composition": YEARS}


def steady(verdict, course):
    return replace(TREND, verdict=verdict, p_value=0.004, course=course, path=replace(TREND.path, course=course))


SPECIES = {
    "three species": CAUGHT,
    "a tie": CAUGHT | {"species.1.share": 0.699, "species.2.new": True},
    "many, and new": CAUGHT | {"species": (*COMMON, *[replace(RARE, new=True, absent_before=False)] * 14)},
    "many years": CAUGHT
    | {"composition": tuple(Composition(year, True, 300, (0.9, 0.1), 0) for year in range(1996, 2008))},
    "not always recorded": CAUGHT | {"species.1.own.unrecorded": True, "composition.0.shares": (1, None)},
    "one peak, and several": CAUGHT
    | {"species.0.own.season.peak_span": (8, 8), "species.1.own.season.peak_span": None},
    "no pattern": CAUGHT | {"species.0.own.season.evident": False, "species.1.own.trend.like_with_like": True},
    "trends": CAUGHT
    | {"species.0.own.trend": steady("rising", "rose"), "species.1.own.trend": steady("falling", "fell")},
}


def placed(positions, means=(40, 6, 3, 1, 0.5, 0), name="Site {}", thin=0):
    """A site for each latitude and longitude, sampled in the last two periods. The last are `thin`."""
    count, (latitude, longitude) = len(positions), np.array(positions, float).T
    means, names = np.resize(means, count) * 1.0, tuple(name.format(n + 1) for n in range(count))
    cells = Breakdown(
        "site", names, np.repeat([43, 44], count), np.tile(np.arange(count), 2), np.r_[15 * means, 5 * means],
        np.full(2 * count, 10.0),
    )  # fmt: skip
    catches = SiteCatches(cells, np.full(count, 10), means, means, means, latitude, longitude, means < 0)
    sites = tuple(
        Site(
            name,
            10,
            20,
            20 * mean,
            mean,
            1,
            mean / 2,
            2 * mean + 0.1,
            mean / 8,
            n >= count - thin,
            *at,
            False,
            False,
        )
        for n, (name, mean, at) in enumerate(zip(names, means, positions, strict=True))
    )
    return {"series.fieldwork": replace(WORK, sites=catches), "sites": sites}


TOWN = [(40.5 + n / 100, -105 + n * n / 500) for n in range(6)]
NOWHERE = (None, None)
FAR_AWAY = json.dumps({"type": "LineString", "coordinates": [[10, 50], [11, 51]]}).encode()
SITES = {
    "a town": placed(TOWN),
    "long names, and uneven dates": placed(TOWN, (8, 7, 1), "The marsh by farm {}", 1)
    | {"sites.1.relative": 3, "series.about.notices": (Notice("no_zeros"),), "outlines": FAR_AWAY},
    "few catches, by several methods": placed(TOWN)
    | {"sites.0.high": None, "sampling": Sampling(60, 60, "", "", 6, {"method": {"light": 40, "gravid": 20}}, {})},
    "a garden of densities": placed([(-33.9, 18.4), (-33.901, 18.401), (-33.901, 18.401)], (8, 7, 1))
    | {"series.fieldwork.measure": Measure("level"), "sites.0.swapped": True},
    "a continent": placed([(25, -80), (48, -122), NOWHERE, (30, -90)], thin=3) | {"sites.3.stray": True},
    "faults": placed([*TOWN[:4], NOWHERE, NOWHERE], [2])
    | {f"sites.{n}.{fault}": True for n in (0, 1) for fault in ("swapped", "stray")},
    "many": placed([(40 + n / 100, -105 + n % 9 / 50) for n in range(70)], [50] * 9 + [1] * 59 + [0] * 2),
}
MIXED = {
    "measure": replace(CATCH, per="trap_hours"),
    "site_count": 1,
    "methods": {"sampling_method": {"light": 89, "gravid": 1}},
    "sexes_and_stages": {"sample_sex": {"female": 70, "male": 20}, "sample_stage": {"adult": 90}},
}
SAMPLED = {
    "traps": CAUGHT
    | placed(TOWN)
    | {"series.fieldwork.methods": {"trap_type": {"CDC light trap": 90}}}
    | {"series.about.notices": (Notice("implied_zeros", 7),)},
    "mixed traps": {
        "series.fieldwork": replace(WORK, **MIXED),
        "series.about.notices": (Notice("implied_zeros", 1),),
    },
    "one collection": {"series.fieldwork": replace(WORK, collections=1, last=WORK.first, site_count=0, effort=1)},
}
UNTIMED = {"untimed": tuple(Untimed(2000 + n, why) for n, why in enumerate([*get_args(UntimedReason), "gaps"]))}
