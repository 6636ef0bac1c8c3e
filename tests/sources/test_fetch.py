import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import reportgen
from reportgen import pipeline
from reportgen.config.schema import Config
from reportgen.errors import RunError
from reportgen.sources.fetch import fetch
from tests.series.helpers import refusal
from tests.support import monthly_frame, write_project

BODY = b"date,cases\n2024-01-01,1\n"


def config(place, **series):
    return Config(source={"csv": place}, series=series)


def test_a_name_with_brackets_is_that_file_and_not_a_pattern(tmp_path):
    folder = tmp_path / "exports [old]"
    folder.mkdir()
    for name in ("traps[1].csv", "traps1.csv", "~$traps1.csv"):
        (folder / name).write_bytes(BODY)
    (file,) = fetch(config("traps[1].csv"), folder).files
    assert (file.name, file.sha256) == ("traps[1].csv", hashlib.sha256(BODY).hexdigest())
    assert fetch(config("*.csv"), folder).origin.names == ("traps1.csv", "traps[1].csv")


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    for year in ("2023", "2024"):
        (tmp_path / year).mkdir()
        (tmp_path / year / "traps.csv").write_bytes(BODY)
    assert fetch(config(str(tmp_path / "*/traps.csv")), tmp_path).origin.names == (
        "2023/traps.csv",
        "2024/traps.csv",
    )


def test_a_missing_file_suggests_its_neighbour(tmp_path):
    (tmp_path / "traps.csv").write_bytes(BODY)
    assert "Did you mean 'traps.csv'?" in refusal(fetch, config("trap.csv"), tmp_path)
    assert "rain.csv" in refusal(fetch, config("traps.csv", covariates={"rain": {"file": "rain.csv"}}), tmp_path)


def test_a_large_file_that_is_rewritten_before_it_is_hashed_is_not_published(tmp_path, monkeypatch):
    config, real = write_project(tmp_path, monthly_frame(12)), pipeline.build

    def build_and_rewrite(*arguments):
        built = real(*arguments)
        (tmp_path / "demo.csv").write_text("date,cases\n")
        return built

    monkeypatch.setattr(pipeline, "build", build_and_rewrite)
    monkeypatch.setattr("reportgen.sources.fetch.HELD_BYTES", 10)
    with pytest.raises(RunError, match=r"demo\.csv changed while it was being read"):
        reportgen.run(config, out=tmp_path / "out", jobs=1)
    assert not list((tmp_path / "out").rglob("results.json"))


def test_fetching_a_file_imports_no_heavy_library():
    heavy = "{'numpy', 'pandas', 'pyarrow', 'requests'}"
    code = f"import sys, reportgen.sources.fetch; sys.exit(bool({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("large", [False, True])
def test_a_file_that_is_rewritten_after_its_hash_is_never_published_under_that_hash(tmp_path, monkeypatch, large):
    config, data = write_project(tmp_path, monthly_frame(12).assign(cases=111)), tmp_path / "demo.csv"
    hashed, times, real = data.read_bytes(), data.stat(), pipeline.build

    def rewrite_and_build(*arguments):
        while data.stat().st_ctime_ns == times.st_ctime_ns:  # The file system's clock ticks in milliseconds.
            data.write_bytes(hashed.replace(b"111", b"222"))
            os.utime(data, ns=(times.st_atime_ns, times.st_mtime_ns))
        return real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "build", rewrite_and_build)
        if large:
            patch.setattr("reportgen.sources.fetch.HELD_BYTES", 10)
            with pytest.raises(RunError, match=r"demo\.csv changed while it was being read"):
                reportgen.run(config, tmp_path / "out")
        else:
            assert reportgen.run(config, tmp_path / "out").results["latest"]["value"] == 111
    assert reportgen.run(config, tmp_path / "out").results["latest"]["value"] == 222


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path.startswith("/cases.csv") else 404)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write(BODY)

    def log_message(self, *_):
        pass


def test_a_url_is_cached_for_offline_runs_and_keeps_its_secrets(tmp_path):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        host = f"127.0.0.1:{server.server_port}"
        wanted = config(f"http://me:secret@{host}/cases.csv?token=secret")
        try:
            with pytest.raises(RunError, match="without --offline"):
                fetch(wanted, tmp_path, offline=True)
            online = fetch(wanted, tmp_path)
            with pytest.raises(Exception, match="404") as failure:
                fetch(config(f"http://me:secret@{host}/gone.csv?token=secret"), tmp_path)
        finally:
            server.shutdown()
    assert online.origin.names == (f"http://{host}/cases.csv",)
    assert "secret" not in repr(online) + str(failure.value)
    assert online.files[0].open().read() == BODY
    assert fetch(wanted, tmp_path, offline=True) == online
