"""Imports run one way, and each stage keeps to its own libraries."""

import ast
import subprocess
import sys
from collections import Counter
from functools import cache

import pytest

from tests.support import ROOT

LAYERS = [
    "version",
    "errors",
    "questions",
    "locks",
    "progress",
    "parallel",
    "arrays",
    "calendars",
    "config",
    "sources",
    "table",
    "series",
    "analysis",
    "report",
    "store",
    "pipeline",
    "targets",
    "preparation",
    "api",
    "prompt",
    "cli",
]
HOMES = {
    "requests": {"sources"},
    "statsmodels": {"analysis"},
    "scipy": {"series", "analysis"},
    "matplotlib": {"report"},
    "jinja2": {"report"},
    "weasyprint": {"report"},
    "apprise": {"store"},
    "docx": {"report"},
    "filelock": {"locks"},
    "click": {"cli", "prompt"},
}
MODULES = [path for path in sorted((ROOT / "reportgen").rglob("*.py")) if not path.name.startswith("__")]


@cache
def definitions_and_imports(path):
    nodes = ast.walk(ast.parse(path.read_text("utf-8")))
    return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom | ast.ClassDef)]


def imports_of(path):
    for node in definitions_and_imports(path):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_stage_imports_only_earlier_stages_and_its_own_libraries(layer):
    own = [path for path in MODULES if path.relative_to(ROOT / "reportgen").parts[0].removesuffix(".py") == layer]
    assert own
    for path in own:
        for package, *inner in imports_of(path):
            if package == "reportgen":
                assert LAYERS.index(inner[0]) <= LAYERS.index(layer), f"{path} imports {inner[0]}"
            else:
                assert layer in HOMES.get(package, {layer}), f"{path} imports {package}"


def test_every_module_belongs_to_a_layer():
    assert {path.relative_to(ROOT / "reportgen").parts[0].removesuffix(".py") for path in MODULES} == set(LAYERS)


def test_no_class_name_is_defined_twice():
    nodes = [node for path in (ROOT / "reportgen").rglob("*.py") for node in definitions_and_imports(path)]
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert names["Series"] == 1
    assert [name for name, count in names.items() if count > 1] == []


def test_the_report_reads_findings_and_computes_none():
    allowed = {"findings", "thresholds", "scale"}
    for path in (ROOT / "reportgen/report").rglob("*.py"):
        used = {name[2] for name in imports_of(path) if name[:2] == ["reportgen", "analysis"]}
        assert used <= allowed, path


def test_the_process_that_renders_loads_no_library_for_reading_or_fitting():
    code = "import sys, reportgen.report.render as r; r.prepare_rendering(['html']); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert {"matplotlib", "pandas", "pyarrow", "scipy", "statsmodels"} & set(loaded) == {"matplotlib"}
