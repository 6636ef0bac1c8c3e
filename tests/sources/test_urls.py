"""A URL's secrets reach its server and nothing else, and only a usable download is cached."""

import os
import subprocess
import threading
from base64 import b64encode
from hashlib import sha256
from urllib.parse import parse_qs, urlsplit

import pytest

import reportgen
from reportgen import InputError, RunError
from reportgen.config.urls import with_variables
from reportgen.sources import http
from reportgen.sources.cache import cache_folder
from tests.support import command, monthly_frame, write_project
from tests.vecdyn.standin import Reply, StandIn, body, cut, stall, status

TABLE = monthly_frame(12).to_csv(index=False).encode()
SECRET = "hunter22"


@pytest.fixture
def server(monkeypatch):
    """Its `asked` holds each request's path and headers."""
    monkeypatch.setattr(http, "sleep", lambda _: None)
    with StandIn() as standin:
        standin.host, standin.asked, answer = urlsplit(standin.url).netloc, [], standin.answer
        standin.answer = lambda *request: standin.asked.append(request) or answer(*request)
        standin.fail(body(TABLE))
        yield standin


def stored(*folders):
    return b"".join(path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file())


def test_no_command_prints_or_stores_a_secret_typed_in_the_url(cli, server, tmp_path):
    url = f"http://me:{SECRET}@{server.host}/cases.csv;session={SECRET}?token={SECRET}#{SECRET}"
    options = ["--set", "source.stale_after=1 day", "--format", "html"]
    results = [
        cli("run", url, *options),
        cli("run", url, *options),
        cli("check", url),
        cli("check", url, url, "--set", "series.value=absent"),
        cli("run", url, url, "--set", "series.value=absent"),
        cli("run", url, "--set", "series.evry=week"),
        cli("init", url),
    ]
    assert [result.exit_code for result in results] == [3, 3, 0, 2, 2, 2, 0]
    assert "nothing has changed" in results[1].output and f"http://{server.host}/cases.csv" in results[1].stderr
    assert not [result.output for result in results if SECRET in result.output]
    assert SECRET.encode() not in stored(tmp_path, cache_folder())


@pytest.mark.parametrize(
    "words",
    [
        ["run", "http://me:hunter22/x@HOST/cases.csv"],
        ["run", "http://me:hunter22#x@HOST/cases.csv"],
        ["run", "http://me:hunter22@[HOST/cases.csv"],
        ["run", "htp://me:hunter22@HOST/cases.csv"],
        ["run", "http:/me:hunter22@HOST/cases.csv"],
        ["run", "http://me:hunter22@HOST/cases.csv?a=${1}"],
        ["run", "a.csv", "--set", "source=http://me:hunter22@HOST/cases.csv"],
        ["run", "a.csv", "--set", "source.vecdyn=http://HOST/cases.csv?token=hunter22"],
        ["run", "a.csv", "--set", "http://HOST/cases.csv?token=hunter22"],
        ["init", "a.csv", "http://me:hunter22@HOST/cases.csv"],
    ],
)
def test_a_mistyped_or_misplaced_url_is_refused_without_its_secret(cli, server, words):
    result = cli(*(word.replace("HOST", server.host) for word in words))
    assert (result.exit_code, SECRET in result.output, server.asked) == (2, False, [])


def test_variables_reach_the_server_whole_and_are_neither_printed_nor_stored(cli, server, tmp_path, monkeypatch):
    awkward = f"{SECRET}/@+&#"
    for name, value in {"PASS": awkward, "PLACE": SECRET, "RAIN": f"http://{server.host}/{SECRET}.csv"}.items():
        monkeypatch.setenv(name, value)
    url = f"http://me:${{PASS}}@{server.host}/${{PLACE}}/cases.csv?t=${{PASS}}"
    outputs = [cli("init", url, "--set", "series.covariates.rain={file: '${RAIN}', column: cases}").output]
    outputs += [cli("run", "cases.yaml", "--format", "html", *more).output for more in ([], ["--offline"])]
    path, headers = server.asked[-1]
    assert (urlsplit(path).path, parse_qs(urlsplit(path).query)) == (f"/{SECRET}/cases.csv", {"t": [awkward]})
    assert headers["Authorization"] == "Basic " + b64encode(f"me:{awkward}".encode()).decode()
    written = (tmp_path / "cases.yaml").read_text("utf-8")
    assert url in written and "${RAIN}" in written and "nothing has changed" in outputs[-1]
    refusal = body(f"error,detail\n401,{SECRET} has expired\n".encode()), body(f"{SECRET},b\n1,2\n".encode())
    for fault in (status(404), status(500), status(302, Location=f"ftp://{server.host}/{SECRET}"), *refusal):
        server.fail(fault, times=8)
        result = cli("run", "cases.yaml", "--set", "series.covariates=null")
        assert result.exit_code in (1, 2)
        outputs.append(result.output)
    assert SECRET not in "".join(outputs) and SECRET.encode() not in stored(tmp_path)


@pytest.mark.parametrize("value", [None, " "])
def test_a_missing_variable_is_named_before_any_request(server, tmp_path, monkeypatch, value):
    monkeypatch.delenv("TOKEN", raising=False) if value is None else monkeypatch.setenv("TOKEN", value)
    with pytest.raises(InputError, match="environment variable TOKEN, which is not set"):
        reportgen.run(f"http://{server.host}/cases.csv?t=${{TOKEN}}", tmp_path)
    assert not server.asked


def test_init_puts_variables_in_place_of_secrets_and_its_config_takes_over_the_folder(cli, server, monkeypatch):
    url = f"http://me:{SECRET}@{server.host}/cases.csv?format=csv&api_key=a%2Fb"
    cli("run", url, "--format", "json")
    assert "REPORTGEN_127_0_0_1_PASSWORD, REPORTGEN_127_0_0_1_API_KEY" in cli("init", url).stderr
    monkeypatch.setenv("REPORTGEN_127_0_0_1_PASSWORD", SECRET)
    monkeypatch.setenv("REPORTGEN_127_0_0_1_API_KEY", "a%2Fb")
    assert cli("run", "cases.yaml", "--format", "json").exit_code == 0
    assert server.asked[0][0] == server.asked[-1][0]
    assert server.asked[0][1]["Authorization"] == server.asked[-1][1]["Authorization"]


@pytest.mark.parametrize(
    ("tail", "hidden"),
    [
        ("a.org/x?format=csv&keyword=flu&file=cases_2024_weekly.csv&id=1AbCdEfGhIjKlMnOpQrStUv", []),
        ("a.org/x?sv=2024&sig=ab%3D&X-Amz-Signature=cd", ["ab%3D", "cd"]),
        ("ghp-token@a.org/x?0123456789abcdef01234", ["ghp-token", "0123456789abcdef01234"]),
        ("me:${MINE}@a.org/x?token=a&token=b", ["a", "b"]),
    ],
)  # fmt: skip
def test_only_passwords_and_tokens_become_variables(tail, hidden):
    secrets = {}
    written = with_variables(f"https://{tail}", secrets)
    assert list(secrets.values()) == hidden
    for name, value in secrets.items():
        written = written.replace(f"${{{name}}}", value, 1)
    assert written == f"https://{tail}"


def test_another_query_with_other_values_is_not_called_a_revision(server, tmp_path):
    for seed in (1, 2):
        server.fail(body(monthly_frame(12, seed).to_csv(index=False).encode()))
        config = write_project(
            tmp_path, monthly_frame(), source={"csv": f"http://{server.host}/get?disease={seed}"}
        )
        outcome = reportgen.run(config, tmp_path / "out")
    assert not outcome.results["changes"]["comparable"]


def test_urls_that_differ_only_in_their_query_do_not_share_a_folder(cli, server):
    urls = [f"http://{server.host}/get?key={sha256(bytes(n)).hexdigest()}" for n in (1, 2)]
    assert [cli("run", url, "--format", "json").exit_code for url in urls] == [0, 2]


@pytest.mark.parametrize(
    "answer",
    [b"<!doctype html><title>Sign in</title><form></form>", b'{"error": 1}', b"", TABLE[: len(TABLE) // 2]],
)
def test_a_download_that_gives_no_report_leaves_the_cached_one(server, tmp_path, answer):
    config = write_project(tmp_path, monthly_frame(), source={"csv": f"http://{server.host}/cases.csv"})
    reportgen.run(config, tmp_path / "out")
    server.fail(body(answer), times=1)
    with pytest.raises(InputError):
        reportgen.run(config, tmp_path / "out")
    assert stored(cache_folder()) == TABLE
    server.fail(body(TABLE + b"2016-01-01,5\n"))
    reportgen.run(config, tmp_path / "out")
    assert reportgen.run(config, tmp_path / "other", offline=True).results["latest"]["value"] == 5


def test_a_killed_download_leaves_nothing_and_old_leftovers_go(server, tmp_path):
    url, begun = f"http://{server.host}/cases.csv", threading.Event()
    server.fail(lambda _: begun.set() or stall(cut(Reply(TABLE))), times=1)
    with subprocess.Popen(command("check", url), cwd=tmp_path) as process:
        assert begun.wait(60)
        process.kill()
    folder = cache_folder() / "urls"
    assert not list(folder.iterdir())
    (folder / ".old.part").touch()
    os.utime(folder / ".old.part", (0, 0))
    reportgen.run(url, tmp_path, overrides={"report.formats": "json"})
    assert [path.read_bytes() for path in folder.iterdir()] == [TABLE]


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_wants_a_password_is_named_and_not_tried_again(server, tmp_path, monkeypatch, scheme):
    server.fail(status(407))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(f"{scheme}_proxy", f"http://me:{SECRET}@{server.host}")
    with pytest.raises(RunError, match=r"the proxy answered 407.*HTTPS_PROXY") as failure:
        reportgen.run(f"{scheme}://{server.host}/cases.csv", tmp_path)
    assert len(server.asked) == 1 and SECRET not in str(failure.value)
