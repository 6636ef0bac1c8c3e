"""The manifest: what a run read and wrote. `docs/runs.md` describes the format."""

import json
import platform
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from reportgen.analysis.findings.stale import Stale
from reportgen.config.report import BUILT_IN, PACKAGE
from reportgen.errors import InputError
from reportgen.version import VERSION

FORMAT = 2
MANIFEST = "manifest.json"
LIBRARIES = (
    "numpy", "scipy", "pandas", "pyarrow", "statsmodels", "matplotlib", "jinja2", "markdown-it-py", "weasyprint",
    "pydyf", "fonttools", "pillow", "python-docx",
)  # fmt: skip


@dataclass(frozen=True)
class Entry:
    """One series' report within a run."""

    folder: str
    """Empty, or such as `groups/SLUG/`."""
    group: dict[str, str]
    key: str
    """A digest of all that the report was made from."""
    rows: int
    sampled: int
    ends: str | None
    """The moment at which the last sampled period ends."""
    stale: Stale | None = None
    error: str | None = None
    measure: str = ""
    rung: Literal["total", "subtotal", "group"] = "group"
    packed: bool = False
    """Whether it has no report of its own, so that its inputs are kept in one file with those of the others."""
    carried: bool = field(default=False, compare=False)
    """Whether it was taken over from a run on other files, so that what it called new no longer is."""

    @property
    def overdue(self) -> str | None:
        """The config's `stale_after`, if the report says that it has passed."""
        return self.stale.stale_after if self.stale else None


@dataclass(frozen=True)
class Manifest:
    format: int
    run: str
    time: str
    fingerprint: str
    config: dict[str, Any]
    versions: dict[str, str]
    sources: dict[str, str]
    reports: tuple[Entry, ...]
    files: dict[str, str]
    place: str | None = None
    """A digest of the source's path or URL, of which `config` shows only a part."""
    failed_measures: dict[str, str] = field(default_factory=dict)
    """The error of each measure that gave no series."""

    @property
    def failed(self) -> list[dict[str, Any]]:
        return failures(self.reports, self.failed_measures)

    def dump(self) -> bytes:
        return (json.dumps(asdict(self), indent=1, ensure_ascii=False) + "\n").encode()


def failures(entries: Iterable[Entry], measures: Mapping[str, str]) -> list[dict[str, Any]]:
    lone = (entry for entry in entries if entry.error and entry.measure not in measures)
    return [
        *({"measure": name, "group": {}, "error": error} for name, error in measures.items()),
        *({"measure": entry.measure, "group": entry.group, "error": entry.error} for entry in lone),
    ]


@cache
def _adapter() -> TypeAdapter[Manifest]:
    return TypeAdapter(Manifest)


def read_manifest(folder: Path) -> Manifest | None:
    """None if it is missing or damaged."""
    try:
        data = json.loads((folder / MANIFEST).read_bytes())
        if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > FORMAT:
            raise InputError(f"{folder} has format {data['format']}, from a newer reportgen. Upgrade to open it.")
        manifest = _adapter().validate_python(data)
    except (OSError, ValueError, ValidationError):
        return None
    if not all(map(_stays_inside, manifest.files)):
        raise InputError(f"{folder / MANIFEST} lists a file outside its folder, so reportgen did not write it.")
    return manifest


def _stays_inside(name: str) -> bool:
    return not {"", ".", ".."} & set(name.split("/")) and not {"\\", ":", "\0"} & set(name)


def digest(content: bytes) -> str:
    return sha256(content).hexdigest()


def digest_of(*parts: Any) -> str:
    return digest(json.dumps(parts, default=str).encode())


def digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: digest(content) for name, content in files.items()}


@cache
def versions() -> dict[str, str]:
    """`build` tells apart two installs from git that carry the same version number."""
    code = [*sorted(PACKAGE.rglob("*.py")), *sorted(BUILT_IN.rglob("*.*"))]
    build = digest(b"".join(path.read_bytes() for path in code))[:12]
    found = {"reportgen": VERSION, "build": build, "python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found
