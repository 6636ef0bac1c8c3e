"""Where sites are: their coordinates as people write them."""

import re

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.table.columns import Column, combine

INHABITED = (-60, 84)
"""A latitude outside these is a longitude in the wrong column, if the other number lies inside them."""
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


def _inhabited(latitude: Floats) -> Bools:
    return (latitude >= INHABITED[0]) & (latitude <= INHABITED[1])
