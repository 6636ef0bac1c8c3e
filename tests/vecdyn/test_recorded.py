"""Responses recorded from the real service, replayed over HTTP."""

import json
import re

import pytest

from reportgen.sources.vecdyn import catalogue
from reportgen.sources.vecdyn.service import Service, base_url
from tests.support import SHARED
from tests.vecdyn.fetching import fetch, rows_of
from tests.vecdyn.standin import body

pytestmark = pytest.mark.realdata
RECORDED = SHARED / "vecdyn/recorded"
SUFFOLK = (635, 667, 668, 759, 824, 760, 827, 829, 762, 763, 823)


@pytest.fixture
def real_catalogue(server):
    for page, path in enumerate(sorted(RECORDED.glob("catalogue-2026-*")), start=1):
        server.fail(body(path.read_bytes()), route="catalogue", page=page)
    return server


def test_every_recorded_list_is_parsed():
    responses = json.loads((RECORDED / "index.json").read_bytes())["responses"]
    others = {response["file"].split("-")[0] for response in responses if catalogue.PATH not in response["path"]}
    assert others == {"api", "rows"}
    for name in [response["file"] for response in responses if catalogue.PATH in response["path"]]:
        content = json.loads((RECORDED / name).read_bytes())
        page = catalogue.parse_page(content)
        assert (page.count, page.ids) == (content["data"]["count"], tuple(content["ids"]))
        assert [dataset.id for dataset in page.datasets] == [entry["Id"] for entry in content["data"]["results"]]
        assert all(dataset.credit.title for dataset in page.datasets)


def test_the_recorded_links_name_the_paths_that_are_used():
    links = json.loads((RECORDED / "api-root.json").read_bytes()).values()
    with Service(None) as service:
        used = [service.url(path).removeprefix(base_url()).rstrip("?") for path in (catalogue.PATH, "vecdyncsv")]
    assert all(any(f"/portal/api/{path}" in link for link in links) for path in used)


def test_the_whole_catalogue(real_catalogue):
    found = {dataset.id: dataset for dataset in catalogue.search("anything")}
    assert len(found) == 460
    assert (found[900].rows, found[961].credit.licence) == (0, "CC-BY")
    assert not re.search(r"Person \d|@|'BLANK'", repr(found))


def test_suffolk_is_found_by_id(real_catalogue):
    with Service(None) as service:
        found = catalogue.listed(service, SUFFOLK)
    assert sum(dataset.rows for dataset in found.values()) == 696_880
    assert [found[number].years for number in SUFFOLK] == [(str(year),) for year in range(2008, 2019)]
    assert found[635].credit.provider == "City of Suffolk Mosquito Control"
    assert len(real_catalogue.requests) <= 5


def test_every_recorded_page_of_rows_gives_the_same_file(real_catalogue):
    pages, files = sorted(RECORDED.glob("rows-364-*")), set()
    for path in pages:
        real_catalogue.fail(body(path.read_bytes()), route="json")
        files |= set(fetch(364, force=True)[0])
    assert (len(pages), len(files)) == (3, 1)
    rows = rows_of(files.pop())
    recorded = json.loads(pages[0].read_bytes())
    assert [row["sample_value"] for row in rows] == [row["sample_value"] for row in reversed(recorded["results"])]
    assert {row["species"] for row in rows} == {recorded["consistent_data"]["species"]}
    assert not re.search(r"Person \d|@", repr(rows))
