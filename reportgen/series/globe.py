"""Positions on the globe: their middle, their strays, and a plane on which distances are true."""

import numpy as np

from reportgen.arrays import Bools, Floats

EARTH_RADIUS = 6371.0088
"""The mean, in kilometres."""
FAR = 10
"""A stray lies so many times further from the middle than all but a few of the places."""
FEW_PLACES, NEARBY = 5, 100
"""Fewer places do not show how far the sites reach, so none within so many kilometres is a stray."""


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


def _vectors(latitude: Floats, longitude: Floats) -> Floats:
    north, east = np.radians(latitude), np.radians(longitude)
    return np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])


def _position(vector: Floats) -> tuple[float, float]:
    x, y, z = vector
    return float(np.degrees(np.arctan2(z, np.hypot(x, y)))), float(np.degrees(np.arctan2(y, x)))
