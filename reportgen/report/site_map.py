"""A map of the sites, true to scale, with a dot for each whose size shows its catch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import floor, log10

import numpy as np

from reportgen.arrays import Floats
from reportgen.report.charts import GREY, INK, LETTER, PAD, WIDTHS, Axis, Chart, Mark, Panel
from reportgen.report.numbers import Quantity, listing
from reportgen.report.outlines import read_outlines
from reportgen.report.wording import Wording
from reportgen.series.globe import middle, project, strays
from reportgen.series.series import Series, SiteCatches

WIDTH, LOWEST, HIGHEST = WIDTHS["wide"] - 2 * PAD, 140, 380
MARGIN, FOOT = 30, 22
"""In pixels, as are all places here: the room around the sites, and below that for the scale bar."""
CLASSES = ((21, "#7d2f05"), (15.5, "#b64d0d"), (11.5, "#dd7426"), (8.5, "#eb9f50"), (6, "#efbc7c"), (4, GREY))
"""The width and colour of a dot, from the highest values down to zero."""
PAPER, OUTLINE = "#f5f7f9", "#aab4bd"
CROWD = 80
"""Beyond so many places the dots shrink."""
LONGEST_LABEL, MOST_LETTERS = 22, 120
"""In one label, and in all: forty numbers, or a handful of long names."""
WIDENING = 2.5
"""The map grows to hold the outlines, if that makes it at most so many times as large."""
CONTINENT, ANTIPODE = 2000, 19_000
"""Kilometres from the middle: from where the scale is off by more than 1.6%, and where lines tear."""
Note = tuple[float, float, str]


@dataclass(frozen=True)
class Dot:
    """The sites at one position, the highest first."""

    latitude: float
    longitude: float
    names: list[str]
    value: float


@dataclass(frozen=True)
class MapArea:
    centre: tuple[float, float]
    corner: Floats
    """In kilometres from the centre."""
    kilometres: float
    """In a pixel."""
    height: int

    def pixels(self, latitude: Floats, longitude: Floats) -> Floats:
        """A row for each position."""
        places = np.column_stack(project(latitude, longitude, self.centre))
        places[np.hypot(*places.T) > ANTIPODE] = np.nan
        return (places - self.corner) / self.kilometres


def site_map(
    series: Series,
    say: Wording,
    position: int | None = None,
    outlines: bytes | None = None,
    labels: Mapping[str, str] | None = None,
) -> Chart | None:
    """Of one period, or the whole record. None unless the sites sampled then have two positions."""
    if not series.fieldwork or not (sites := series.fieldwork.sites):
        return None
    dots, sampled = _dots(sites, position)
    if len(dots) < 2:
        return None
    latitude, longitude, values = np.array([(dot.latitude, dot.longitude, dot.value) for dot in dots]).T
    corners = read_outlines(outlines) if outlines else np.empty((0, 2))
    area, units = _area(latitude, longitude, corners), Quantity("", series.fieldwork.measure)
    say, at = say.about("site_map", words=units.words), area.pixels(latitude, longitude)
    lines = _clipped(area.pixels(corners[:, 1], corners[:, 0]), area.height)
    named = [_label(dot, labels or {}) for dot in dots]
    marks, sizes = _marks(at, values, [listing(dot.names, most=3) for dot in dots], say)
    bar, length = _scale_bar(area, say)
    ground = [
        Mark("band", [0, WIDTH], area.height, PAPER, base=0),
        Mark("outline", lines[:, 0], lines[:, 1], OUTLINE, 0.9),
    ]
    notes = [length, *_labels(at, sizes, named, area.height)]
    y_title = say("axis" if units.words else "bare_axis")
    panel = Panel(y_title, [*ground, *marks, bar], area.height + 2 * PAD, y=Axis(0, area.height), notes=notes)
    remarks = {
        "middle": True,
        "wide": area.kilometres * WIDTH > 2 * CONTINENT,
        "shared": any(len(dot.names) > 1 for dot in dots),
        "missing": sampled - sum(len(dot.names) for dot in dots),
        "elsewhere": len(corners) and not len(lines),
    }
    foot = say.those(remarks, middle=_position(area.centre, say))
    return Chart(say("title"), say("alt"), Axis(0, WIDTH), [panel], foot, to_scale=True)


def _dots(sites: SiteCatches, position: int | None) -> tuple[list[Dot], int]:
    """The highest first, and how many sites were sampled. One dot would hide another at its position."""
    cells = sites.cells
    assert cells.effort is not None
    inside = position is None or cells.period == position
    total, effort = (np.bincount(cells.part, one * inside) for one in (cells.total, cells.effort))
    together: dict[tuple[float, float], list[int]] = {}
    shown = (effort > 0) & ~np.isnan(sites.latitude) & ~strays(sites.latitude, sites.longitude)
    for site in sorted(np.flatnonzero(shown).tolist(), key=lambda site: -total[site] / effort[site]):
        together.setdefault((sites.latitude[site], sites.longitude[site]), []).append(site)
    dots = [
        Dot(*place, [cells.names[site] for site in some], total[some].sum() / effort[some].sum())
        for place, some in together.items()
    ]
    return sorted(dots, key=lambda dot: -dot.value), int(np.count_nonzero(effort))


def _area(latitude: Floats, longitude: Floats, corners: Floats) -> MapArea:
    centre = middle(latitude, longitude)
    places = np.column_stack(project(latitude, longitude, centre))
    wider = np.r_[places, np.column_stack(project(corners[:, 1], corners[:, 0], centre))]
    room = np.array([WIDTH, HIGHEST - FOOT]) - 2 * MARGIN
    boxes = [(np.nanmin(one, axis=0), np.nanmax(one, axis=0)) for one in (places, wider)]
    scales = [float(((high - low) / room).max()) for low, high in boxes]
    (low, high), scale = boxes[widen := scales[1] <= WIDENING * scales[0]], scales[widen]
    height = max(round((high - low)[1] / scale) + 2 * MARGIN + FOOT, LOWEST)
    return MapArea(centre, (low + high - scale * np.array([WIDTH, height + FOOT])) / 2, scale, height)


def _clipped(corners: Floats, height: int) -> Floats:
    """The parts of the lines that lie on the map (Liang and Barsky, 1984), with no two corners in one pixel."""
    corners = corners[np.diff(corners.round(), axis=0, prepend=np.nan).any(axis=1)]
    start, step = corners[:-1], np.diff(corners, axis=0)
    step = np.where(step == 0, 1e-9, step)
    crossings = np.array([-start / step, ((WIDTH, height) - start) / step])
    enter, leave = crossings.min(axis=0).max(axis=1).clip(0), crossings.max(axis=0).min(axis=1).clip(None, 1)
    on_map = enter < leave
    joined = np.r_[False, on_map & (leave == 1)][:-1] & (enter == 0)
    parts = [np.full(start.shape, np.nan), start + enter[:, None] * step, start + leave[:, None] * step]
    return np.stack(parts, axis=1)[np.column_stack([on_map & ~joined, on_map & ~joined, on_map])]


def _marks(at: Floats, values: Floats, names: list[str], say: Wording) -> tuple[list[Mark], Floats]:
    """A mark for each class of values, and each dot's width. In a crowd the high values lie on top."""
    shrink, positive = float(np.clip((CROWD / len(at)) ** 0.3, 0.4, 1)), values[values > 0]
    steps = _round_steps(np.quantile(positive, 0.95, method="nearest") if len(positive) else 1, len(CLASSES) - 2)
    rank = (values[:, None] < steps).sum(axis=1) + (values == 0)
    between = [say("key.between", low=low, high=high) for high, low in pairwise(steps)]
    keys = [say("key.top", low=steps[0]), *between, say("key.bottom", high=steps[-1]), say("key.none")]
    sizes, marks = np.maximum(shrink * np.array([size for size, _ in CLASSES]), 2.5).round(1), []
    for index in np.unique(rank)[:: 1 if shrink == 1 else -1].tolist():
        some = np.flatnonzero(rank == index)
        mark = Mark("dots", at[some, 0], at[some, 1], CLASSES[index][1], float(sizes[index]))
        marks += [replace(mark, colour=PAPER, size=mark.size + 2)] if shrink == 1 else []
        marks.append(replace(mark, label=keys[index], told=[values[some]], names=[names[one] for one in some]))
    return marks, sizes[rank]


def _round_steps(top: float, count: int) -> list[float]:
    """Downwards through 5, 2 and 1, from the first that is at most `top`."""
    power = floor(log10(top))
    steps = (float(f"{digit}e{power - down}") for down in range(count) for digit in (5, 2, 1))
    return [step for step in steps if step <= top * (1 + 1e-9)][:count]


def _scale_bar(area: MapArea, say: Wording) -> tuple[Mark, Note]:
    (length,) = _round_steps(area.kilometres * WIDTH / 4, 1)
    words = say("kilometres", length=length) if length >= 1 else say("metres", length=1000 * length)
    left, right = 12, 12 + length / area.kilometres
    bar = Mark("outline", [left, left, right, right], [14, 9, 9, 14], INK, 1.3)
    return bar, (right + 8 + LETTER * len(words) / 2, 12, words)


def _label(dot: Dot, labels: Mapping[str, str]) -> str:
    name, others = labels.get(dot.names[0], dot.names[0]), len(dot.names) - 1
    return (name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + "…") + f" +{others}" * (others > 0)


def _labels(at: Floats, sizes: Floats, names: Sequence[str], height: int) -> Iterator[Note]:
    """Beside the highest dots, wherever there is room."""
    places, reaches = at, np.column_stack([sizes, sizes]) / 2
    count = np.searchsorted(np.cumsum([len(name) + 1 for name in names]), MOST_LETTERS, "right")
    for place, size, words in zip(at[:count], sizes, names, strict=False):
        reach = np.array([LETTER * len(words) / 2 + 1, 5.5])
        for way in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            centre = place + way * (reach + size / 2 + 1.5)
            on_map = (centre - reach >= (0, FOOT)).all() and (centre + reach <= (WIDTH, height)).all()
            if on_map and (abs(places - centre) >= reaches + reach).any(axis=1).all():
                places, reaches = np.r_[places, [centre]], np.r_[reaches, [reach]]
                yield float(centre[0]), float(centre[1]), words
                break


def _position(centre: tuple[float, float], say: Wording) -> str:
    sides = ("south" if centre[0] < 0 else "north", "west" if centre[1] < 0 else "east")
    return ", ".join(say(side, degrees=abs(degrees)) for side, degrees in zip(sides, centre, strict=True))
