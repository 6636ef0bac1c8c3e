import logging

import pytest
from click.testing import CliRunner
from hypothesis import settings
from threadpoolctl import threadpool_limits

from reportgen.cli import commands
from tests.support import SHARED

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")
threadpool_limits(1)


def pytest_runtest_setup(item):
    if item.get_closest_marker("realdata") and not (SHARED / "data").is_dir():
        pytest.skip("the real surveillance files are not in ../shared")


@pytest.fixture(autouse=True)
def _no_real_cache_or_host(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("REPORTGEN_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("REPORTGEN_VECDYN_URL", "http://127.0.0.1:9/")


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
