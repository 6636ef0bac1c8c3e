"""The map of the sites: its scale, and what bad coordinates and outlines do to it."""

import json
import re
from itertools import combinations

import numpy as np
import pytest

import reportgen
from reportgen.errors import InputError
from reportgen.report.charts import WIDTHS
from reportgen.report.outlines import read_outlines
from reportgen.report.site_map import OUTLINE, site_map
from reportgen.report.writers.plot_area import Drawing
from reportgen.series.places import degrees
from reportgen.store.inputs import dump
from tests.analysis.trapping import KEYS, catches, series_of
from tests.report.fieldwork_cases import placed
from tests.report.made_up import SUBJECT, varied
from tests.support import write_project

FLORIDA = [(30.27, -86.0), (30.39, -86.22), (30.31, -86.09), (30.41, -86.39), (30.35, -86.3), (30.36, -86.1)]
FIJI = [(-16.8, 179.9), (-16.7, -179.95), (-16.9, 180.1), (-16.75, 179.8), (-16.95, 179.95), (-16.6, -179.8)]
SVALBARD = [(78.2, 15.6), (78.9, 11.9), (78.06, 14.2), (77.0, 15.5), (78.65, 16.3), (79.7, 11.0)]
FRAME = catches(species=["Culex"], months=4)
SQUARE = [[-86.5, 30.2], [-85.9, 30.2], [-85.9, 30.5], [-86.5, 30.5], [-86.5, 30.2]]


def located(positions, frame=FRAME):
    north, east = ({trap: one[axis] for trap, one in zip("abcdef", positions, strict=True)} for axis in (0, 1))
    return frame.assign(latitude=frame.trap.map(north), longitude=frame.trap.map(east))


def mapped(places, **keys):
    return site_map(series_of(located(places)), SUBJECT.say, **keys)


def dots(chart):
    """Each name's place, and its value."""
    marks = [mark for mark in chart.panels[0].marks if mark.names]
    return {
        name: (*mark.points[:2, at], mark.values[0, at]) for mark in marks for at, name in enumerate(mark.names)
    }


def haversine(one, other):
    (north, east), (north2, east2) = np.radians([one, other])
    half = np.sin((north2 - north) / 2) ** 2 + np.cos(north) * np.cos(north2) * np.sin((east2 - east) / 2) ** 2
    return 12742 * np.arcsin(np.sqrt(half))


@pytest.mark.parametrize("positions", [FLORIDA, FIJI, SVALBARD])
def test_the_scale_bar_measures_the_distances_between_the_dots(positions):
    chart = mapped(positions)
    (panel,), places = chart.panels, {name: np.array(dot[:2]) for name, dot in dots(chart).items()}
    kilometres = float(panel.notes[0][2].removesuffix(" km")) / np.ptp(panel.marks[-1].points[0])
    for (one, at), (other, there) in combinations(zip("abcdef", positions, strict=True), 2):
        assert np.hypot(*places[one] - places[other]) * kilometres == pytest.approx(haversine(at, there), rel=2e-3)
    assert max(places, key=lambda name: places[name][1]) == "abcdef"[np.argmax([north for north, _ in positions])]
    assert WIDTHS["wide"] - chart.x.high == panel.height - panel.y.high
    assert max(np.ptp([*places.values()], axis=0)) > 290


def test_east_is_to_the_right_across_180_degrees():
    assert [name for name, _ in sorted(dots(mapped(FIJI)).items(), key=lambda pair: pair[1][0])] == list("daebcf")


@pytest.mark.parametrize("bad", [(0, 0), ("", ""), ("n/a", -86.1), (-999, -999), (30.36, 86.1), (3.036, -86.1)])
def test_one_bad_position_is_left_off_and_costs_the_others_nothing(bad):
    chart, without = mapped([*FLORIDA[:5], bad]), mapped([*FLORIDA[:5], (None, None)])
    assert dots(chart) == dots(without) and len(dots(chart)) == 5
    assert "1 site is not shown" in chart.x_title


@pytest.mark.parametrize("count", [1, 6])
def test_latitude_and_longitude_in_each_others_columns_are_put_back(count):
    assert dots(mapped([one[::-1] for one in FLORIDA[:count]] + FLORIDA[count:])) == dots(mapped(FLORIDA))


def test_a_site_keeps_its_commonest_position():
    frame = located(FLORIDA)
    frame.loc[0, "latitude"] = 31.27
    assert series_of(frame).fieldwork.sites.latitude[0] == 30.27


@pytest.mark.parametrize("text", ["-86.35", "−86,35", "86.35 W", "86°21'W", "86° 20′ 60″ w", "86.35°W"])
def test_spellings_of_degrees(text):
    assert degrees(text) == pytest.approx(-86.35)


def test_a_period_has_its_own_values_and_sites_at_one_position_share_a_dot():
    found = dots(mapped([FLORIDA[1], *FLORIDA[1:]], position=3))
    last = FRAME.catch[-6:].tolist()
    assert {name: dot[2] for name, dot in found.items()} == {
        " and ".join(sorted("ab", key=lambda name: -last["ab".index(name)])): np.mean(last[:2]),
        **dict(zip("cdef", last[2:], strict=True)),
    }
    assert mapped([FLORIDA[0]] * 6) is None and mapped([(0, 0)] * 6) is None


def test_every_one_of_many_sites_is_drawn():
    many = varied(placed(np.random.default_rng(0).uniform((30, -87), (31, -85), (1500, 2)).tolist(), [3]))
    (area,) = Drawing(site_map(many.series, many.say), "#000000").areas
    assert max(path["d"].count("M") for path in area.paths) == 1500


@pytest.mark.parametrize(
    "keys", [{}, {"site": ["latitude", "longitude"]}, {"per": None, "site": ["trap", "latitude", "longitude"]}]
)
def test_a_line_list_is_never_mapped_and_its_coordinates_are_not_stored(keys):
    cases = located(FLORIDA).loc[np.repeat(FRAME.index, 3)].drop(columns="catch")
    series = series_of(cases, **{"value": None, "aggregate": "count"} | keys)
    assert site_map(series, SUBJECT.say) is None
    assert not re.search(rb"30\.[234]|86\.", dump(series))


def test_outlines_are_cut_at_the_edge_and_a_near_one_is_shown_whole():
    def outline(*geometries):
        content = json.dumps({"type": "GeometryCollection", "geometries": geometries}).encode()
        chart = mapped(FLORIDA, outlines=content)
        (mark,) = (mark for mark in chart.panels[0].marks if mark.colour == OUTLINE)
        return mark.points[:2, ~np.isnan(mark.points[0])], chart

    (x, y), chart = outline({"type": "MultiPolygon", "coordinates": [[SQUARE]]})
    assert len(x) == 5 and all(
        x.min() < at < x.max() and y.min() < up < y.max() for at, up, _ in dots(chart).values()
    )
    (x, y), chart = outline({"type": "LineString", "coordinates": [[-90, 30.3, 5], [-80, 30.3, 5], [93.8, -30.3]]})
    assert x[:2] == pytest.approx([0, chart.x.high]) and dots(chart) == dots(mapped(FLORIDA))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\x03\x04", "not a GeoJSON"),
        (b'{"type": "Polygon", "coordinates": [[1, 2]]}', "not a GeoJSON"),
        (b'{"type": "Point", "coordinates": [1, 2]}', "no polygon or line"),
        (b'{"type": "LineString", "coordinates": [[500000, 3400000], [500100, 3400000]]}', "WGS 84"),
    ],
)
def test_outlines_that_cannot_be_drawn_are_refused(content, message):
    with pytest.raises(InputError, match=message):
        read_outlines(content)


def test_a_run_keeps_its_outlines_and_is_rebuilt_without_its_sources(cli, tmp_path):
    frame = located(FLORIDA, catches(months=14)).replace({"trap": {"a": "<b>a & $x$"}})
    report = {"formats": ["html"], "outlines": "county.geojson", "sections": ["species", "sites", "methods"]}
    config = write_project(tmp_path / "in", frame, series=KEYS, report=report)
    (outlines := config.with_name("county.geojson")).write_text(
        json.dumps({"type": "Polygon", "coordinates": [SQUARE]})
    )
    folder = reportgen.run(config, tmp_path / "out", jobs=1).folder
    outlines.unlink()
    page = (folder / "report.html").read_text("utf-8")
    assert OUTLINE in page and "&lt;b&gt;a &amp; $x$" in page and "<b>a &" not in page
    assert "identical" in cli("reproduce", folder).output
