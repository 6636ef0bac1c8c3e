import io
import logging
import sys

import pytest

from reportgen.errors import InputError, RunError
from reportgen.sources.vecdyn import service
from reportgen.sources.vecdyn.catalogue import search
from tests.vecdyn.fetching import fetch
from tests.vecdyn.standin import PERSONAL, body, edited, status, trap_rows


@pytest.fixture
def long_list(server):
    server.datasets = {number: trap_rows(2020, weeks=1) for number in range(2, 322, 2)}
    return server


def test_a_match_has_its_title_years_species_rows_and_licence(server):
    server.listed[3] = {"Years": ["2022", "2021"], "SpeciesName": ["Culex pipiens", "BLANK", None]}
    (found,) = search("  marsh,   2022 ")
    assert (found.id, found.credit.title) == (3, "Mosquito surveillance in Simulated Marsh, 2022")
    assert (found.years, found.species, found.rows, found.credit.licence) == (
        ("2021", "2022"),
        ("Culex pipiens",),
        120,
        "CC0",
    )
    assert not any(text in repr(found) for text in PERSONAL.values())


def test_fields_may_vanish_appear_or_change_type(server):
    server.listed[3] = {"row_count": ..., "dataset_license": ..., "SpeciesName": None, "Years": 2022, "New": {}}
    server.listed[7] = {"row_count": "120", "Title": "Marsh\x1b[2J\n2021"}
    first, second = search("marsh")
    assert (first.years, first.species, first.rows, first.credit.licence) == (("2022",), (), None, None)
    assert (second.rows, second.credit.title) == (120, "Marsh [2J 2021")


def test_search_words_stay_words(server):
    server.listed[3] = {"Title": "Añasco a&page=9 #1"}
    assert [found.id for found in search("añasco a&page=9 #1")] == [3]


def test_every_page_of_matches_is_read(long_list):
    assert [found.id for found in search("marsh")] == sorted(long_list.datasets)
    assert [request.page for request in long_list.requests] == [1, 2, 3, 4]
    assert long_list.connections == 1


@pytest.mark.parametrize(
    "fault", [status(404), body({"data": {"count": 160, "results": []}}), body({"a": 1, "b": 2, "c": 3})]
)
def test_a_lost_page_of_matches_is_a_failure_and_not_a_shorter_list(long_list, fault):
    long_list.fail(fault, page=2)
    with pytest.raises(RunError):
        search("marsh")


def test_ids_cost_only_the_pages_that_list_them(long_list):
    fetch([300, 4])
    assert [(request.route, request.page) for request in long_list.requests] == [
        ("catalogue", 1), ("catalogue", 3), ("csv", 1), ("csv", 1),
    ]  # fmt: skip


@pytest.mark.parametrize("change", [lambda page: {"ids": page["ids"][::-1]}, lambda _: {"ids": None}])
def test_ids_are_found_when_the_index_misleads(long_list, change):
    long_list.listed[300] = {"Title": "Only in the catalogue"}
    long_list.fail(edited(change), route="catalogue")
    assert fetch(300)[1].credits[0].title == "Only in the catalogue"


@pytest.mark.parametrize(
    "reply",
    [
        status(404),
        body({"data": {"count": 0, "next": None, "results": []}, "ids": []}),
        body({"count": 0, "next": None, "previous": None, "results": []}),
        body({"data": [], "ids": []}),
        body({"message": "Nothing found", "keywords": "x", "status": "ok"}),
    ],
)
def test_every_way_of_saying_no_match(server, reply):
    server.fail(reply)
    with pytest.raises(InputError, match="No VecDyn dataset matches 'marsh'"):
        search("marsh")


def test_a_refused_or_empty_search_is_explained(server):
    server.fail(status(400))
    with pytest.raises(InputError, match="Leave out punctuation"):
        search("a;b")
    with pytest.raises(InputError, match="search is empty"):
        search(" ")


@pytest.mark.parametrize("url", ["vectorbyte", "ftp://127.0.0.1/", "http://[/"])
def test_a_bad_base_url_is_explained(monkeypatch, url):
    monkeypatch.setenv("REPORTGEN_VECDYN_URL", url)
    with pytest.raises(InputError, match="REPORTGEN_VECDYN_URL is not"):
        search("marsh")


def test_separate_clients_share_five_requests_a_second(server, monkeypatch):
    clock, sent = [1000.0], []
    monkeypatch.setattr(service.time, "time", lambda: clock[0])
    monkeypatch.setattr(service, "sleep", lambda seconds: clock.__setitem__(0, clock[0] + seconds))
    server.fail(lambda reply: sent.append(clock[0]) or reply)
    server.fail(lambda reply: sent.append(clock[0]) or status(500)(reply), times=2)
    for _ in range(10):
        search("marsh")
    assert len(sent) == 12
    assert sent[4] == sent[0], "a few requests need no pause"
    assert min(later - earlier for earlier, later in zip(sent, sent[5:], strict=False)) >= 1
    assert {request.headers["User-Agent"].split("/")[0] for request in server.requests} == {"reportgen"}


@pytest.mark.parametrize(
    ("terminal", "level", "shown"),
    [(True, logging.INFO, True), (True, logging.WARNING, False), (False, logging.INFO, False)],
)
@pytest.mark.parametrize("csv_route", [True, False])
def test_a_progress_bar_is_shown_only_on_a_terminal(
    server, monkeypatch, caplog, terminal, level, shown, csv_route
):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setenv("TERM", "xterm")
    caplog.set_level(level, "reportgen")
    if not csv_route:
        server.drop_csv_route()
    fetch(3)
    assert ("VecDyn dataset 3 (1 of 1)" in screen.getvalue()) == shown
