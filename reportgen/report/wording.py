"""The sentences of `templates/sentences/`, by name. They hold no condition: a section chooses among them."""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from string import Formatter
from typing import Any

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.stale import Stale
from reportgen.config.report import BUILT_IN, SECTIONS
from reportgen.report import numbers
from reportgen.report.document import DataTable, Paragraph, Role
from reportgen.report.periods import Periods, day, weekday
from reportgen.version import VERSION


@cache
def catalogue() -> dict[str, Any]:
    """Every sentence under its full name, such as `data.notice.repeats.one`."""
    files = {path.stem: tomllib.loads(path.read_text("utf-8")) for path in (BUILT_IN / "sentences").glob("*.toml")}
    entries = [*_flattened(SECTIONS), *_flattened(files)]
    return {name: entry for name, entry in entries if not isinstance(entry, bool)}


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
        values = {**self.values, **values}
        return self.vformat(self._entry(name, values.get("count")), (), values)

    def about(self, topic: str = "", /, **values: Any) -> "Wording":
        """The same, for another topic or with more values at hand."""
        return replace(self, topic=topic or self.topic, values={**self.values, **values})

    def those(self, conditions: Mapping[str, Any], /, **values: Any) -> str:
        """The sentences whose condition is true, one after another. Each takes its condition as its `count`."""
        return joined(*(self(name, **{"count": met, **values}) for name, met in conditions.items() if met))

    def paragraph(self, conditions: Mapping[str, Any], role: Role = "plain", /, **values: Any) -> Paragraph:
        return Paragraph(self.those(conditions, **values), role)

    def row(self, name: str) -> list[str]:
        return [self.vformat(words, (), self.values) for words in self._entry(name, None)]

    def table(self, name: str, rows: Sequence[Any], caption: str = "", on_paper: slice = slice(None)) -> DataTable:
        """With `NAME.caption` and `NAME.columns`, and with `NAME.abridged` where paper shows only some rows."""
        header, some = self.row(f"{name}.columns"), rows[on_paper]
        brief = self.those({f"{name}.abridged": len(some) < len(rows)}, shown=len(some), count=len(rows))
        return DataTable(caption or self(f"{name}.caption"), header, rows, (brief, on_paper) if brief else None)

    def has(self, name: str) -> bool:
        return any(f"{self.topic}.{name}{form}" in catalogue() for form in ("", ".other"))

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Skipped):
            figures = value.needed and value.found is not None and value.skipped in ("too_short", "too_large")
            return self(f"why.{value.skipped}{'_by' if figures else ''}", **vars(value))
        return self.formats[format_spec](value) if format_spec else str(value)

    def _entry(self, name: str, count: Any) -> Any:
        full = f"{self.topic if self.has(name) else 'common'}.{name}"
        entry = catalogue().get(full) or catalogue().get(f"{full}.{'one' if count == 1 else 'other'}")
        if entry is None:
            raise LookupError(f"templates/ has no sentence called {name} for {self.topic}.")
        return entry


def wording_for(units: numbers.Quantity, periods: Periods, stale: Stale | None = None) -> Wording:
    """With the formats, which are also the filters of the user's templates."""
    functions: list[Any] = [numbers.number, numbers.fixed, numbers.percent, numbers.share, numbers.p_value, day]
    functions += [numbers.counted, numbers.listing, numbers.first_upper, numbers.column_words, weekday]
    functions += [units.value, units.amount, periods.during, periods.since, periods.short, periods.season]
    formats = {function.__name__: function for function in functions}
    formats |= {"p": numbers.p_clause, "period": periods.name, "periods": periods.count, "dates": periods.several}
    formats |= {"either": partial(numbers.listing, conjunction="or"), "rows": lambda n: numbers.counted(n, "row")}
    say = Wording(formats, {"noun": periods.noun, "nouns": f"{periods.noun}s", "stale": stale, "version": VERSION})
    label = re.sub(r"[,:;]$|(?<=[a-z)]{2})\.$", "", units.label)  # A title row may end as a sentence does.
    subject = say("nameless") if label == "Value" else numbers.first_upper(label)
    say = say.about(subject=subject, label=numbers.first_upper(label), axis=units.axis, efforts=units.efforts())
    return say.about(newest=say("newest.stale" if stale else "newest.current"))


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
