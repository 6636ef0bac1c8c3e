"""Make the imports, which are most of a short run, cheaper."""

import gc
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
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


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Imports make millions of objects that never die, and the default threshold scans them again and again."""
    usual = gc.get_threshold()
    gc.set_threshold(500_000, 5, 5)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def trim_imports() -> None:
    """Skip two parts of SciPy's import that no report uses. This changes the whole process, so it must be ours."""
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
