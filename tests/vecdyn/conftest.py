import pytest

from reportgen.sources import http
from reportgen.sources.vecdyn import service
from tests.vecdyn.standin import StandIn, trap_rows


@pytest.fixture(autouse=True)
def back_offs(monkeypatch):
    """The pauses between attempts, which are recorded and not slept; nor is the rate limit."""
    pauses = []
    monkeypatch.setattr(http, "sleep", pauses.append)
    monkeypatch.setattr(service, "sleep", lambda _: None)
    return pauses


@pytest.fixture
def impatient(monkeypatch):
    """Call it to make a stall time out at once."""
    return lambda seconds=0.1: monkeypatch.setattr(http, "READ_SECONDS", seconds)


@pytest.fixture
def server(monkeypatch):
    """Two seasons of 120 rows, which is three pages each."""
    with StandIn({7: trap_rows(2021, weeks=30), 3: trap_rows(2022, weeks=30)}) as standin:
        monkeypatch.setenv("REPORTGEN_VECDYN_URL", standin.url)
        yield standin
