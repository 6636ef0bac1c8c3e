from datetime import datetime

import pytest

import reportgen
from reportgen.store import attention
from tests.support import monthly_frame, write_project


@pytest.fixture
def run(tmp_path):
    def run(frame=None, force=False, **blocks):
        config = write_project(tmp_path / "project", monthly_frame() if frame is None else frame, **blocks)
        return reportgen.run(config, tmp_path / "out", jobs=1, force=force)

    return run


@pytest.fixture
def set_clock(monkeypatch):
    """Set the time against which `stale_after` is judged."""

    def set_clock(time):
        moment = datetime.fromisoformat(str(time))
        monkeypatch.setattr(attention, "datetime", type("Clock", (datetime,), {"now": lambda: moment}))

    return set_clock
