"""Turn a target (a config, a data file, a URL or VecDyn ids) and its overrides into a job."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from reportgen.config.document import Document, parse_yaml
from reportgen.config.schema import Config
from reportgen.config.urls import is_url, shown, shown_target, shown_within
from reportgen.config.validate import validate
from reportgen.errors import InputError

LARGEST_CONFIG = 1_000_000
KEYED_BY_COLUMN = re.compile(r"(measures\.[^.]*\.)?series\.(where|exclude|respell|sampled|replace|subtotals)\.")
"""What follows this is one name, even if it holds a dot."""


@dataclass(frozen=True)
class Job:
    name: str
    """The output folder's name."""
    config: Config
    folder: Path
    """What the config's paths are relative to."""
    path: Path | None
    """The config file, if there is one."""


@contextmanager
def _without_secrets() -> Iterator[None]:
    """A message quotes what was typed in the wrong place, which may be a URL."""
    try:
        yield
    except InputError as error:
        raise InputError(shown_within(str(error))) from None


@_without_secrets()
def load_job(target: str, overrides: Mapping[str, Any], *, only_delivery: bool = False) -> Job:
    """`only_delivery` reads just enough to tell the recipients that the rest is not valid."""
    path = Path(target) if target.lower().endswith((".yaml", ".yml")) and not is_url(target) else None
    document = _read_config(path) if path else Document(shown_target(target), {"source": _source_of(target)})
    for key, value in overrides.items():
        _override(document, key, value)
    if only_delivery:
        kept = {key: document.data.get(key) for key in ("name", "title", "deliver")}
        document = Document(document.name, kept | {"source": _source_of(target)})
    config = validate(document, Config)
    return Job(config.name or _name_of(target), config, path.parent if path else Path(), path)


def overridden(config: Config, overrides: Mapping[str, Any]) -> Config:
    document = Document("--set", config.model_dump(exclude_unset=True))
    for key, value in overrides.items():
        _override(document, key, value)
    return validate(document, Config) if overrides else config


@_without_secrets()
def parse_overrides(settings: Iterable[str]) -> dict[str, Any]:
    """Read `KEY=VALUE` pairs. A list, a mapping, quoted text and `null` are YAML; the rest is taken as typed."""
    overrides = {}
    for setting in settings:
        key, equals, text = setting.partition("=")
        if not equals or not key.strip() or ":/" in key:
            raise InputError(f"--set {setting}: write it as KEY=VALUE, such as --set series.every=month.")
        is_yaml = re.fullmatch(r"""\[.*\]|\{(?![{%]).*\}|".*"|'.*'|null|""", text, re.DOTALL)
        parsed = parse_yaml(text, f"--set {key}") if is_yaml else Document(key, text)
        if parsed.problems:
            raise InputError("\n".join(parsed.problems))
        overrides[key.strip()] = parsed.data
    return overrides


def _read_config(path: Path) -> Document:
    try:
        if path.stat().st_size > LARGEST_CONFIG:
            raise InputError(f"{path} is over 1 MB, the limit for a config.")
        document = parse_yaml(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"Cannot read the config {path}: {error.strerror}.") from None
    if not isinstance(document.data, dict):
        raise InputError(f"{path} holds no settings. The shortest config is `source: {{csv: data.csv}}`.")
    return document


def _source_of(target: str) -> dict[str, str]:
    kind, _, ids = target.partition(":")
    return {"vecdyn": ids} if kind.lower() == "vecdyn" else {"csv": target}


def _name_of(target: str) -> str:
    if "vecdyn" in _source_of(target):
        return "-".join(["vecdyn", *re.findall(r"\d+", target)])[:80]
    path = re.sub(r"^\w+://[^/]*|[${}]", "", unquote(shown(target))) if is_url(target) else target
    stem = Path(re.sub(r"(?i)\.gz$", "", path)).stem
    return re.sub(r'[*?<>:"|\\]', "", stem).strip("-_. ") or "report"


def _override(document: Document, key: str, value: Any) -> None:
    keyed = KEYED_BY_COLUMN.match(key)
    *parents, last = key.split(".", keyed[0].count(".") if keyed else -1)
    block = document.data
    for depth, parent in enumerate(parents, 1):
        if not isinstance(block.get(parent), dict):
            block[parent] = {}
            document.places[tuple(parents[:depth])] = "--set"
        block = block[parent]
    if parents[-1:] == ["source"] and last in ("csv", "vecdyn") and value is not None:
        block.pop("vecdyn" if last == "csv" else "csv", None)
    block[last] = value
    path = (*parents, last)
    document.places = {at: place for at, place in document.places.items() if at[: len(path)] != path}
    document.places[path] = "--set"
