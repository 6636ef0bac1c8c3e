import pickle
from datetime import datetime

import pytest

import reportgen
from reportgen.analysis import analyse
from reportgen.store import attention
from tests.support import monthly_frame, write_project


@pytest.fixture(scope="session")
def analyse_once():
    """The tests of what is stored and published analyse the same few series hundreds of times."""
    found, real = {}, analyse.analyse

    def once(*arguments, **keywords):
        if (key := pickle.dumps((arguments, keywords))) not in found:
            found[key] = real(*arguments, **keywords)
        return found[key]

    return once


@pytest.fixture
def run(tmp_path, monkeypatch, analyse_once):
    monkeypatch.setattr(analyse, "analyse", analyse_once)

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
