"""Workers end, whatever becomes of them, and a library call leaves its caller as it was."""

import logging
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import reportgen
from reportgen import RunError, parallel, pipeline
from tests.support import latest_files, monthly_frame, weekly_frame, write_project

# It has no `__main__` guard, and its threads are the first to import the stages.
SCRIPT = """
import gc, logging, os, signal, sys, threading, warnings
from concurrent.futures import ThreadPoolExecutor
gc.set_threshold(100_000)  # Only for speed.
import matplotlib, psutil, statsmodels.api, threadpoolctl
import reportgen

def state():
    logger, pools = logging.getLogger("reportgen"), threadpoolctl.threadpool_info()
    return {
        "gc": (gc.get_threshold(), gc.get_freeze_count(), gc.isenabled()),
        "environment": dict(os.environ),
        "logging": (logger.level, logger.handlers[:], logging.root.level, logging.root.handlers[:]),
        "signals": (signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)),
        "threads": {pool["filepath"]: pool["num_threads"] for pool in pools},
        "matplotlib": dict(matplotlib.rcParams.copy()),
        "streams": (sys.stdout, sys.stderr),
        "children": psutil.Process().children(),
    }

print("started")
os.register_at_fork(before=lambda: print("forked"))
threadpoolctl.threadpool_limits(2)
before = state()
with ThreadPoolExecutor(4) as threads:
    list(threads.map(lambda n: reportgen.run("one.yaml" if n else "many.yaml", f"out{n}", jobs=2), range(4)))
    filters = warnings.filters[:]  # Libraries add their own when they are first imported.
    list(threads.map(lambda n: reportgen.run("many.yaml", f"again{n}", jobs=1), range(2)))
print([key for key, value in state().items() if value != before[key]], warnings.filters == filters)
"""


def test_threads_of_a_plain_script_get_the_same_reports_and_keep_their_state(tmp_path):
    write_project(tmp_path, monthly_frame(30), "one", report={"formats": "pdf", "sections": []})
    write_project(tmp_path, weekly_frame(8, "abcdef"), "many", series={"by": "site"})
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert (done.stdout, done.stderr) == ("started\n[] True\n", "")
    assert latest_files(tmp_path / "out1/one") == latest_files(tmp_path / "out2/one")
    assert (tmp_path / "out0/many/groups/b/results.json").exists()


def test_a_worker_that_hangs_or_dies_fails_its_call_alone(monkeypatch):
    with parallel.Workers() as workers:
        workers.start(1)
        with pytest.raises(RunError, match="crashed"):
            workers.call(os._exit, 1)
        with pytest.raises(ValueError, match="In the worker"):
            workers.call(int, "x")
        with monkeypatch.context() as patch, pytest.raises(RunError, match="had not made its report"):
            patch.setattr(parallel, "LONGEST_CALL", 0.1)
            workers.call(time.sleep, 600)
        assert workers.call(os.getpid) != os.getpid()


def test_closing_stops_a_busy_worker_and_blames_no_group(tmp_path):
    with ThreadPoolExecutor(1) as thread, parallel.Workers() as workers:
        workers.start(1)
        busy = thread.submit(workers.call, exec, f"open({str(tmp_path / 'busy')!r}, 'w').close()\nwhile True: 0")
        while not (busy.done() or (tmp_path / "busy").exists()):
            time.sleep(0.01)
    assert isinstance(busy.exception(), parallel.WorkersGoneError)


@pytest.fixture
def cluster(monkeypatch):
    """A scheduler without workers."""
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "DASK_PATIENCE", 1.0)
    with distributed.LocalCluster(
        n_workers=0,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster


@pytest.mark.filterwarnings("ignore")  # Dask leaves sockets for the collector.
def test_a_scheduler_without_workers_is_given_up_before_the_folder_is_locked(cluster, tmp_path, caplog):
    with pytest.raises(RunError, match="no worker on the Dask scheduler"):
        reportgen.run(
            write_project(tmp_path, monthly_frame(5)), tmp_path / "o", scheduler=cluster.scheduler_address
        )
    assert "Waiting up to" in caplog.text and not (tmp_path / "o").exists()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("lost", "words"), [("workers", "no worker"), ("scheduler", "broke off")])
def test_a_cluster_that_is_lost_midway_fails_the_run_and_frees_the_folder(
    cluster, tmp_path, monkeypatch, lost, words
):
    config, real = write_project(tmp_path, weekly_frame(5, "ab"), series={"by": "site"}), pipeline.build

    def lose_and_build(*arguments):
        cluster.scale(0)
        cluster.sync(cluster._correct_state) if lost == "workers" else cluster.close()
        return real(*arguments)

    cluster.scale(1)
    cluster.wait_for_workers(1)
    with monkeypatch.context() as patch, pytest.raises(RunError, match=words):
        patch.setattr(pipeline, "build", lose_and_build)
        reportgen.run(config, tmp_path / "o", scheduler=cluster.scheduler_address)
    outcome = reportgen.run(config, tmp_path / "o", jobs=1)
    assert outcome.exit_code == 0 and len(list((outcome.folder / "runs").iterdir())) == 1


@pytest.mark.filterwarnings("ignore")
def test_a_scheduler_that_is_killed_gives_a_message_and_no_traceback(tmp_path, monkeypatch, caplog):
    pytest.importorskip("distributed")
    monkeypatch.setattr(logging.getLogger("distributed"), "handlers", [caplog.handler])
    options = ["--host=127.0.0.1", "--port=0", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    with subprocess.Popen(
        [sys.executable, "-m", "dask", "scheduler", *options], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "Scheduler at:" in line)
            monkeypatch.setattr(parallel, "DASK_PATIENCE", 4.0)
            monkeypatch.setattr(parallel._Dask, "await_workers", lambda _: 1)
            with pytest.raises(RunError, match="broke off"), parallel.Workers() as workers:
                workers.join(address)
                threading.Timer(0.2, process.kill).start()
                workers.call(int)
        finally:
            process.kill()
    assert not [record for record in caplog.records if record.exc_info]
