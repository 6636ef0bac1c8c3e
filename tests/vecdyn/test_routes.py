import logging
import random
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reportgen.errors import RunError
from reportgen.sources.vecdyn import routes
from tests.vecdyn.fetching import FAULTS, SEARCH, cached, fetch, rows_of, switch_on
from tests.vecdyn.standin import PERSONAL, as_csv, body, cut, edited, status, trap_rows, web_page

KEY = ("sample_end_date", "sample_location", "species", "sample_value")


def hang_up(_):
    raise ConnectionResetError


def catches(rows):
    return sorted(tuple(row[name] for name in KEY) for row in rows)


def by_both_routes(server, rows):
    server.datasets = {1: rows}
    (by_csv,), _ = fetch(1, force=True)
    assert {request.route for request in server.requests} == {"catalogue", "csv"}
    server.drop_csv_route()
    (by_json,), _ = fetch(1, force=True)
    assert server.requests[-1].route == "json"
    server.mend()
    assert by_json == by_csv
    return rows_of(by_json)


def test_files_are_plain_text_columns_in_order_of_id(server):
    files, origin = fetch([7, 3, 7])
    assert [file.dataset for file in files] == [3, 7]
    assert origin.names == ("VecDyn dataset 3", "VecDyn dataset 7")
    assert set(pq.read_schema(files[0].path).types) == {pa.string()}
    assert catches(rows_of(files[0])) == catches(server.datasets[3])


@pytest.mark.parametrize("per_page", [True, False])
@pytest.mark.parametrize("count", [1, 2, 50, 51, 101])
def test_both_routes_give_the_same_file(server, per_page, count, monkeypatch):
    monkeypatch.setattr(routes, "RECORDS_IN_MEMORY", 50)
    server.per_page = per_page
    # By species, so that the pages' blocks differ.
    rows = sorted(trap_rows(2020, weeks=26), key=lambda row: row["species"])[:count]
    assert catches(by_both_routes(server, rows)) == catches(rows)


@pytest.mark.parametrize("seed", range(5))
def test_keys_that_appear_and_vanish_leave_empty_cells(server, seed, monkeypatch):
    monkeypatch.setattr(routes, "RECORDS_IN_MEMORY", 50)
    draw, rows = random.Random(seed), trap_rows(2020, weeks=30)
    for name in ("sample_sex", "sample_start_date", "new_key"):
        start = draw.randrange(100)
        for place, row in enumerate(rows):
            row[name] = row.get(name, "x") if start <= place < start + draw.randrange(5, 60) else None
    got = by_both_routes(server, [{name: cell for name, cell in row.items() if cell} for row in rows])
    names = (*KEY, "sample_sex", "sample_start_date", "new_key")
    assert sorted([row[name] for name in names] for row in got) == sorted(
        [row[name] or "" for name in names] for row in rows
    )


def test_rows_that_do_not_vary_are_all_kept(server):
    assert len(by_both_routes(server, trap_rows(2020)[:1] * 53)) == 53


def test_a_row_value_wins_over_the_block_unless_it_is_null(server):
    server.datasets[3] = trap_rows(2020)[:2]
    server.drop_csv_route()
    rows = [{"sample_value": 0, "sample_sex": None}, {"Sample_Value": 1.10, "sample_sex": "male"}]
    server.fail(edited(lambda _: {"results": rows}), route="json")
    got = rows_of(fetch(3)[0][0])
    assert [(row["sample_value"], row["sample_sex"]) for row in got] == [("0", "female"), ("1.1", "male")]


def test_the_csv_may_be_spelt_in_other_ways(server):
    clean, _ = fetch(3)
    rows = [
        {name.title(): f"[{cell}]" if "date" in name else cell or "None" for name, cell in row.items()}
        | {"DOI": "a second column of that name"}
        for row in reversed(server.datasets[3])
    ]
    server.fail(body(b"\xef\xbb\xbf" + as_csv(rows).rstrip()), route="csv")
    assert fetch(3, force=True)[0] == clean
    assert server.requests[-1].route == "csv"


def test_values_that_are_not_numbers_are_left_for_the_series_to_report(server):
    rows = [
        row | {"sample_value": value} for row, value in zip(trap_rows(2020), ["<5", "007", "1e3"], strict=False)
    ]
    assert catches(by_both_routes(server, rows)) == catches(rows)


@pytest.mark.parametrize(
    "gone",
    [status(400), status(410), status(500), web_page, body(b""), body({"sample_value": 1, "sample_sex": 2}),
     body(b"species,sample_value\r\na,1,2\r\n"), body(b"species,sample_value\r\n\xe9,1\r\n"), cut,
     lambda reply: replace(reply, sent=len(reply.body) - 5, framed=False), hang_up],
)  # fmt: skip
def test_json_takes_over_from_a_csv_route_that_gives_no_table(server, gone, caplog):
    caplog.set_level(logging.INFO, "reportgen")
    server.fail(gone, route="csv")
    assert catches(rows_of(fetch(3)[0][0])) == catches(server.datasets[3])
    assert "reading 3 pages of JSON instead" in caplog.text


def test_a_server_that_ignores_the_page_number_is_noticed(server):
    server.datasets[3] = server.datasets[3][:100]
    server.drop_csv_route()
    first = server.answer("/portal/api/vecdyncsv/?piids=3", {})
    server.fail(lambda _: first, route="json")
    with pytest.raises(RunError, match="every page repeats the first"):
        fetch(3)


def test_an_empty_page_is_not_filled_from_a_block_that_needed_rows(server):
    server.per_page = False
    server.datasets[3] = [server.datasets[3][0] | {"species": f"Species {n}"} for n in range(60)]
    server.drop_csv_route()
    server.fail(edited(lambda _: {"results": []}), route="json", page=2)
    with pytest.raises(RunError, match="page 2 of 2 has 0 rows"):
        fetch(3)


@pytest.mark.parametrize("fault", [status(429), status(502), cut])
@pytest.mark.parametrize("route", ["catalogue", "csv", "json"])
def test_a_passing_fault_is_retried(server, fault, route, back_offs):
    if route == "json":
        server.drop_csv_route()
    server.fail(fault, times=2, route=route)
    assert catches(rows_of(fetch(3)[0][0])) == catches(server.datasets[3])
    assert back_offs == [1, 2]


@pytest.mark.parametrize("name", FAULTS)
def test_a_lasting_fault_fails_and_leaves_the_cache_whole(server, name, impatient):
    good, before = fetch(SEARCH), cached()
    words = switch_on(name, server, impatient)
    with pytest.raises(RunError, match=words) as failure:
        fetch(SEARCH, force=True)
    assert not any(text in str(failure.value) for text in PERSONAL.values())
    assert cached() == before
    assert fetch(SEARCH, offline=True) == good
