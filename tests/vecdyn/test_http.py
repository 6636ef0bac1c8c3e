import gzip
import logging
import traceback
from dataclasses import replace

import pytest
import trustme

from reportgen.errors import InputError, ReportgenError, RunError
from reportgen.sources.http import Client
from tests.vecdyn.fetching import fetch
from tests.vecdyn.standin import Reply, StandIn, body, cut, stall, status, trap_rows

TABLE = b"date,value\n" + b"2020-01-01,1\n" * 100
serve = body(TABLE)


@pytest.fixture
def target(tmp_path):
    path = tmp_path / "downloads" / "table.csv"
    path.parent.mkdir()
    path.write_bytes(b"old")
    return path


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def bundle(authority, tmp_path):
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return tmp_path / "ca.pem"


@pytest.fixture
def secure(authority):
    with StandIn({3: trap_rows(2020)}, authority.issue_cert("127.0.0.1")) as standin:
        yield standin


def test_a_download_replaces_the_target(server, target):
    server.fail(lambda _: Reply(gzip.compress(TABLE), headers={"Content-Encoding": "gzip"}))
    server.fail(lambda reply: cut(serve(reply)), times=1)
    Client().download(server.url, target, limit=len(TABLE))
    assert [path.read_bytes() for path in target.parent.iterdir()] == [TABLE]


@pytest.mark.parametrize(
    ("fault", "words", "attempts"),
    [
        (status(404), "404 Not Found", 1),
        (status(206), "206 Partial Content", 1),
        (status(500), "500 Internal Server Error", 4),
        (status(429, Retry_After="3600"), "asked for a pause of 3600 s", 1),
        (status(302, Location="/again?token=hidden"), "redirects without end", 11),
        (status(302, Location="ftp://user:hidden@127.0.0.1/?hidden"), "not https", 1),
        (status(302, Location="https://[hidden"), "not a valid", 1),
        (lambda reply: cut(serve(reply)), "broke off", 4),
        (lambda _: Reply(b"not gzip", headers={"Content-Encoding": "gzip"}), "broke off", 4),
        (stall, "did not answer in time", 2),
        (lambda reply: replace(serve(reply), drip=0.01), "too slowly|in time", 2),
    ],
)
def test_a_failure_keeps_the_target_and_tells_no_secret(server, target, impatient, caplog, fault, words, attempts):
    caplog.set_level(logging.INFO, "reportgen")
    if attempts == 2:
        impatient()
    server.fail(fault)
    url = server.url.replace("//", "//user:hidden@") + "table.csv?token=hidden"
    with pytest.raises(ReportgenError, match=words) as failure:
        Client().download(url, target, limit=10_000)
    assert "hidden" not in "".join(traceback.format_exception(failure.value)) + caplog.text
    assert len(server.requests) == attempts
    assert [path.read_bytes() for path in target.parent.iterdir()] == [b"old"]


def test_a_server_that_has_gone_is_named(target):
    with StandIn() as gone:
        pass
    with pytest.raises(RunError, match=f"{gone.url}: the server could not be reached"):
        Client().download(gone.url, target, limit=10)


@pytest.mark.parametrize(("asked", "pauses"), [("3", [3, 3, 4]), ("soon", [1, 2, 4])])
def test_retry_after_is_obeyed(server, back_offs, target, asked, pauses):
    server.fail(serve)
    server.fail(status(429, Retry_After=asked), times=3)
    Client().download(server.url, target, limit=10_000)
    assert target.read_bytes() == TABLE
    assert back_offs == pauses


@pytest.mark.parametrize(
    "reply",
    [Reply(TABLE), Reply(TABLE, framed=False), Reply(gzip.compress(TABLE), headers={"Content-Encoding": "gzip"})],
)
def test_a_body_past_the_limit_is_refused(server, target, reply):
    server.fail(lambda _: reply)
    with pytest.raises(InputError, match="is larger than"):
        Client().download(server.url, target, limit=len(TABLE) - 1)
    assert target.read_bytes() == b"old"


def test_certificates_are_verified(secure, bundle, monkeypatch):
    monkeypatch.setenv("REPORTGEN_VECDYN_URL", secure.url)
    with pytest.raises(RunError, match=r"Could not verify .* `source.ca_bundle`"):
        fetch(3)
    assert fetch(3, ca_bundle=bundle.name, folder=bundle.parent)[1].credits[0].rows == 80


def test_a_bundle_does_not_excuse_a_wrong_host_name(authority, bundle, target):
    with (
        StandIn(certificate=authority.issue_cert("example.org")) as other,
        pytest.raises(RunError, match="verify"),
    ):
        Client(bundle).download(other.url, target, limit=10_000)


def test_a_bundle_adds_to_the_usual_roots(secure, bundle, target, tmp_path, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(bundle))
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    secure.fail(serve)
    Client(tmp_path / "other.pem").download(secure.url, target, limit=10_000)
    assert target.read_bytes() == TABLE


def test_a_bad_bundle_is_explained(target):
    with pytest.raises(InputError, match=r"table\.csv holds no PEM certificate"):
        Client(target)
    with pytest.raises(InputError, match=r"absent\.pem cannot be read"):
        Client(target.with_name("absent.pem"))


def test_a_users_url_may_lead_to_another_host_over_https_without_its_password(server, secure, bundle, target):
    secure.fail(serve)
    server.fail(status(302, Location=secure.url))
    Client(bundle).download(server.url.replace("//", "//user:hidden@"), target, limit=10_000)
    assert target.read_bytes() == TABLE
    assert "Authorization" in server.requests[0].headers
    assert "Authorization" not in secure.requests[0].headers


def test_no_redirect_leads_down_to_http(server, secure, bundle, target):
    secure.fail(status(301, Location=server.url))
    with pytest.raises(RunError, match="not https"):
        Client(bundle).download(secure.url, target, limit=10_000)
    assert not server.requests


def test_vecdyn_follows_a_redirect_only_on_its_own_host(server, secure, bundle):
    server.fail(status(301, Location="?piids=3&return_as=csv"), times=1, route="csv")
    assert fetch(3)[1].credits[0].rows == 120
    server.fail(status(302, Location=secure.url), route="csv")
    with pytest.raises(RunError, match="redirects to another host"):
        fetch(7, ca_bundle=str(bundle))
    assert not secure.requests
