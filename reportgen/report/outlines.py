"""The lines of the user's GeoJSON file (RFC 7946), to draw under a map."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError

GAP = np.full((1, 2), np.nan)


@lru_cache(1)
def read_outlines(content: bytes) -> Floats:
    """A row of longitude and latitude for each corner, with one of NaN after each line."""
    try:
        lines = [np.array([corner[:2] for corner in line], float) for line in _lines(json.loads(content))]
        corners = np.concatenate([part for line in lines for part in (line, GAP)] or [GAP])
    except (ValueError, TypeError, KeyError, IndexError, RecursionError):
        raise InputError("`report.outlines` is not a GeoJSON file. Save it again in that format.") from None
    if not lines:
        raise InputError("`report.outlines` holds no polygon or line to draw.")
    if (abs(corners) > (360, 90)).any():
        raise InputError(
            "`report.outlines` is not in degrees of longitude and latitude. Save it again in WGS 84 (EPSG:4326)."
        )
    return corners


def _lines(part: Any) -> Iterator[Any]:
    if part is None:  # A feature need have no geometry.
        return
    kind = part["type"]
    if kind == "Feature":
        yield from _lines(part["geometry"])
    elif kind in ("FeatureCollection", "GeometryCollection"):
        for member in part["features" if kind == "FeatureCollection" else "geometries"]:
            yield from _lines(member)
    elif kind == "LineString":
        yield from filter(None, [part["coordinates"]])
    elif kind in ("Polygon", "MultiLineString"):
        yield from filter(None, part["coordinates"])
    elif kind == "MultiPolygon":
        yield from (ring for polygon in part["coordinates"] for ring in polygon if ring)
