"""Runs are killed at random moments. The latest report must be whole each time, and the next run must recover."""

import json
import os
import random
import signal
import sys
from hashlib import sha256

import pytest

import reportgen
from reportgen.report.writers import pdf
from tests.support import latest_files, monthly_frame, pdf_pages, write_project

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="needs fork"),
    pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning"),
]


def run_until_killed(config, out, steps):
    """Kill the run just before one of its changes to the disk, since only those can do harm."""
    if child := os.fork():
        return os.WIFSIGNALED(os.waitpid(child, 0)[1])
    left = iter(range(steps))

    def dying(function):
        def step(*arguments, **keywords):
            if next(left, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*arguments, **keywords)

        return step

    for name in ("fsync", "rename", "replace", "unlink"):
        setattr(os, name, dying(getattr(os, name)))
    try:
        reportgen.run(config, out, jobs=1)
    finally:
        os._exit(0)


def test_after_50_kills_the_latest_report_is_whole_each_time(tmp_path, monkeypatch):
    chance, frame, folder = random.Random(5), monthly_frame(5), tmp_path / "o/demo"
    settings = {"report": {"formats": "html,pdf", "sections": []}}
    reportgen.run(write_project(tmp_path, frame, **settings), tmp_path / "o", jobs=1)
    # Typesetting touches no file, so later runs take the first PDF, with a comment that makes each one differ.
    first = (folder / "report.pdf").read_bytes()
    monkeypatch.setattr(pdf, "write_pdf", lambda *_: first + f"%{frame.cases[4]}\n".encode())
    kills = 0
    while kills < 50 and frame.cases[4] < 300:
        frame.loc[4, "cases"] += 1
        config = write_project(tmp_path, frame, **settings)
        kills += run_until_killed(config, tmp_path / "o", chance.randrange(45))
        runs = {
            run: json.loads((run / "manifest.json").read_bytes())["files"] for run in (folder / "runs").iterdir()
        }
        for name, content in latest_files(folder).items():
            assert sha256(content).hexdigest() in {files.get(name) for files in runs.values()}, name
    assert "Cases" in pdf_pages(folder / "report.pdf")[0]
    outcome = reportgen.run(config, tmp_path / "o", jobs=1)
    assert kills == 50 and len(runs) > 5
    assert outcome.results["latest"]["value"] == frame.cases[4]
    assert latest_files(folder) == latest_files(max((folder / "runs").iterdir()))
