import gc
import logging
import os
import socket
from tempfile import mkdtemp

import pytest
from click.testing import CliRunner
from hypothesis import settings
from threadpoolctl import threadpool_limits

from reportgen.cli import commands
from tests.support import SHARED

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")
threadpool_limits(1)
# Container images often set this, and each process that a test starts would then compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# As in the command's own process: at the default threshold, the collector takes a fifth of a PDF's time.
gc.set_threshold(200_000, 5, 5)


def pytest_collection_finish():
    gc.freeze()  # What was imported never dies, and need not be scanned.


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_protocol(item):
    """What a test with a warning filter leaves for the collector must not fail a later one."""
    result = yield
    if item.get_closest_marker("filterwarnings"):
        gc.collect()
    return result


def pytest_runtest_setup(item):
    if item.get_closest_marker("realdata") and not (SHARED / "data").is_dir():
        pytest.skip("the real surveillance files are not in ../shared")


@pytest.fixture(scope="session")
def _caches(tmp_path_factory):
    """Apart from the tests' own folders, all of which `mktemp` lists to number the next."""
    return tmp_path_factory.mktemp("caches")


@pytest.fixture(scope="session")
def _closed_port():
    """Held without listening, so that no other program can answer on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture(autouse=True)
def _no_real_cache_or_host(monkeypatch, _caches, _closed_port):
    monkeypatch.setenv("REPORTGEN_CACHE", mkdtemp(dir=_caches))
    monkeypatch.setenv("REPORTGEN_VECDYN_URL", f"http://127.0.0.1:{_closed_port}/")


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command in this process, from an empty working folder."""
    monkeypatch.chdir(tmp_path)
    logger = logging.getLogger("reportgen")
    monkeypatch.setattr(logger, "handlers", [])
    # This process has the libraries loaded, so a second one would only cost time.
    settings = {"default_map": {"run": {"jobs": 1}, "reproduce": {"jobs": 1}}, "catch_exceptions": False}
    yield lambda *words: CliRunner().invoke(commands, [str(word) for word in words], **settings)
    logger.setLevel(logging.NOTSET)
