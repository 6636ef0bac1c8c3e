"""reportgen turns a dated table into a time-series report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reportgen.errors import InputError, ReportgenError, RunError
from reportgen.version import VERSION as __version__

if TYPE_CHECKING:
    from reportgen.api import Analysis, analyze
    from reportgen.store.outcome import Outcome
    from reportgen.targets import run

__all__ = ["Analysis", "InputError", "Outcome", "ReportgenError", "RunError", "__version__", "analyze", "run"]

# Imported on first use, so that `reportgen --help` loads no heavy library.
_HOMES = {"Analysis": "api", "analyze": "api", "run": "targets", "Outcome": "store.outcome"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
    return getattr(import_module(f"reportgen.{_HOMES[name]}"), name)
