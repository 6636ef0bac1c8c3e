"""Where sites are: their coordinates as people write them, and a plane on which distances are true."""

import re

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.table.columns import Column, combine

EARTH_RADIUS = 6371.0088
"""The mean, in kilometres."""
INHABITED = (-60, 84)
"""A latitude outside these is a longitude in the wrong column, if the other number lies inside them."""
FAR = 10
"""A stray lies so many times further from the middle than all but a few of the places."""
FEW_PLACES, NEARBY = 5, 100
"""Fewer places do not show how far the sites reach, so none within so many kilometres is a stray."""
_DEGREES = re.compile(r"([-−+]?)([\d.,]+)(?:[°º ]+(?:([\d.,]+)['′ ]+(?:([\d.,]+)[\"″']*)?)?)? ?([NSEW]?)", re.I)


def degrees(text: str) -> float:
    """`-86.35`, `86,35 W` or `86°21'W`; NaN for anything else."""
    if not (found := _DEGREES.fullmatch(text)):
        return np.nan
    sign, *parts, side = found.groups("0")
    try:
        size = sum(float(part.replace(",", ".")) / 60**place for place, part in enumerate(parts))
    except ValueError:
        return np.nan
    return -size if sign in ("-", "−") or side.upper() in ("S", "W") else size


def locate(columns: list[Column], rows: Ints, site: Ints, sites: int) -> tuple[Floats, Floats, Bools]:
    """Each site's commonest possible latitude and longitude, or NaN, and whether the two had changed places."""
    if not columns:
        return np.full(sites, np.nan), np.full(sites, np.nan), np.zeros(sites, bool)
    kinds, examples = combine([site, *(column.codes[rows] for column in columns)], len(rows))
    north, east = (np.array([degrees(column.at(row)) for row in rows[examples]]) for column in columns)
    swapped = ~_inhabited(north) & _inhabited(east)
    north, east = np.where(swapped, east, north), np.where(swapped, north, east)
    # 0, 0 and -99, -99 stand for no position.
    possible = (abs(north) <= 90) & (east >= -180) & (east <= 360) & ((north != 0) | (east != 0))
    order = np.lexsort((east, north, -np.bincount(kinds)))
    order = order[possible[order]]
    placed, best = np.unique(site[examples][order], return_index=True)
    found = np.full((3, sites), np.nan)
    found[:, placed] = np.array([north, np.where(east > 180, east - 360, east), swapped])[:, order[best]]
    return found[0], found[1], found[2] == 1


def strays(latitude: Floats, longitude: Floats) -> Bools:
    """The few sites that lie so far out that a map which held them would show all the others as one dot."""
    places = np.unique(np.column_stack([latitude, longitude])[~np.isnan(latitude)], axis=0)
    if len(places) < 3:
        return np.zeros(len(latitude), bool)
    centre = _position(np.median(_vectors(places[:, 0], places[:, 1]), axis=1))
    few = min(max(len(places) // 5, 1), 3 + len(places) // 50)
    reach = np.sort(np.hypot(*project(places[:, 0], places[:, 1], centre)))[-1 - few]
    limit = max(FAR * reach, NEARBY * (len(places) < FEW_PLACES))
    return np.asarray(np.hypot(*project(latitude, longitude, centre)) > limit)


def middle(latitude: Floats, longitude: Floats) -> tuple[float, float]:
    """On the globe, so that sites on both sides of 180° have theirs between them."""
    vectors = _vectors(latitude, longitude)
    return _position(vectors.min(axis=1) + vectors.max(axis=1))


def project(latitude: Floats, longitude: Floats, centre: tuple[float, float]) -> tuple[Floats, Floats]:
    """Kilometres east and north of the centre, in the azimuthal equidistant projection (Snyder, 1987)."""
    (x, y, z), tilt = _vectors(latitude, longitude - centre[1]), np.radians(centre[0])
    north, up = z * np.cos(tilt) - x * np.sin(tilt), z * np.sin(tilt) + x * np.cos(tilt)
    distance, bearing = EARTH_RADIUS * np.arctan2(np.hypot(y, north), up), np.arctan2(y, north)
    return distance * np.sin(bearing), distance * np.cos(bearing)


def _inhabited(latitude: Floats) -> Bools:
    return (latitude >= INHABITED[0]) & (latitude <= INHABITED[1])


def _vectors(latitude: Floats, longitude: Floats) -> Floats:
    north, east = np.radians(latitude), np.radians(longitude)
    return np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])


def _position(vector: Floats) -> tuple[float, float]:
    x, y, z = vector
    return float(np.degrees(np.arctan2(z, np.hypot(x, y)))), float(np.degrees(np.arctan2(y, x)))
