"""The sentences of `templates/sentences/`, by name. They hold no condition: a section chooses among them."""

import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from string import Formatter
from typing import Any

from reportgen.analysis.findings.common import Skipped
from reportgen.config.report import BUILT_IN, SECTIONS


@cache
def catalogue() -> dict[str, Any]:
    """Every sentence under its full name, such as `data.notice.repeats.one`."""
    files = {path.stem: tomllib.loads(path.read_text("utf-8")) for path in (BUILT_IN / "sentences").glob("*.toml")}
    return dict([*_flattened(SECTIONS), *_flattened(files)])


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, entry in table.items():
        yield from _flattened(entry, f"{prefix}{key}.") if isinstance(entry, dict) else [(prefix + key, entry)]


@dataclass(frozen=True)
class Wording(Formatter):
    """`say("name", **values)` fills in a sentence of the topic, or else a common one.

    Of a sentence with the forms `one` and `other`, the value `count` chooses.
    """

    formats: Mapping[str, Callable[..., str]] = field(default_factory=dict)
    values: Mapping[str, Any] = field(default_factory=dict)
    topic: str = "common"

    def __call__(self, name: str, /, **values: Any) -> str:
        return self.vformat(self._entry(name, values.get("count")), (), {**self.values, **values})

    def about(self, topic: str = "", /, **values: Any) -> "Wording":
        """The same, for another topic or with more values at hand."""
        return replace(self, topic=topic or self.topic, values={**self.values, **values})

    def those(self, conditions: Mapping[str, Any], /, **values: Any) -> str:
        """The sentences whose condition is true, one after another. Each takes its condition as its `count`."""
        return joined(*(self(name, **{"count": met, **values}) for name, met in conditions.items() if met))

    def row(self, name: str) -> list[str]:
        """A list of words, such as a table's header."""
        return [self.vformat(words, (), self.values) for words in self._entry(name, None)]

    def has(self, name: str) -> bool:
        return any(f"{self.topic}.{name}{form}" in catalogue() for form in ("", ".other"))

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Skipped):
            figures = value.needed and value.found is not None and f"common.why.{value.skipped}_by" in catalogue()
            return self(f"why.{value.skipped}{'_by' if figures else ''}", **vars(value))
        return self.formats[format_spec](value) if format_spec else str(value)

    def _entry(self, name: str, count: Any) -> Any:
        full = f"{self.topic if self.has(name) else 'common'}.{name}"
        entry = catalogue().get(full) or catalogue().get(f"{full}.{'one' if count == 1 else 'other'}")
        if entry is None:
            raise LookupError(f"templates/ has no sentence called {name} for {self.topic}.")
        return entry


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
