"""Spare the command line two parts of SciPy's import that no report uses, together a seventh of a run.

Both change the whole process, so `reportgen.run`, which works in its caller's, does without them.
"""

import sys
from collections import defaultdict
from importlib import import_module
from importlib.util import LazyLoader, find_spec, module_from_spec
from inspect import getdoc
from typing import Any

UNUSED = ("numpy.f2py", "numpy.testing")
KNOWN_SCIPY = ("1.17.", "1.18.")
"""The releases whose private `_array_api` is as `_Unparsed` expects. Any other is left alone."""


class _Unparsed(defaultdict[str, list[str]]):
    """Stands in for the parser with which SciPy adds a table of array libraries to 650 docstrings."""

    def __init__(self, function: Any) -> None:
        super().__init__(list)
        self._text = getdoc(function) or ""

    def __str__(self) -> str:
        return f"signature\n{self._text}"


def trim_imports() -> None:
    for name in UNUSED:
        _load_on_first_use(name)
    if import_module("scipy").__version__.startswith(KNOWN_SCIPY):
        vars(import_module("scipy._lib._array_api"))["FunctionDoc"] = _Unparsed


def _load_on_first_use(name: str) -> None:
    if name not in sys.modules and (spec := find_spec(name)) and spec.loader:
        spec.loader = LazyLoader(spec.loader)
        module = sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        package, _, child = name.rpartition(".")
        setattr(import_module(package), child, module)
