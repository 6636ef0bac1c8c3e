"""One formatter for each kind of number. None of them depends on the locale."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import floor, log10
from typing import Any, Self

from reportgen.series.measure import Measure

MISSING = "–"
JOINER = "\u2060"
"""Without it a line may break between a minus and a currency sign, and a loss read as a gain."""
LEADING_SIGNS = re.compile(r"[A-Z]{0,2}[$£€¥₹]")


class Formatted(str):
    """Text that remembers its value, so that a table's download holds the number unrounded.

    A dictionary of values, such as an interval's ends, gives the download a column for each.
    """

    raw: Any

    def __new__(cls, text: str, raw: Any = None) -> Self:
        formatted = super().__new__(cls, text)
        formatted.raw = raw
        return formatted


def number(value: float | None, digits: int = 3, decimals: int = 0) -> Formatted:
    """To `digits` significant digits and at least `decimals` places. A whole number is written in full."""
    if value is None:
        return Formatted(MISSING)
    size = abs(value)
    if size >= 1e15 or 0 < size < 1e-6:
        text = f"{size:.{digits - 1}e}"
    else:
        places = max(digits - 1 - floor(log10(size)), decimals) if size else 0
        text = f"{size:,.{places}f}".rstrip("0").rstrip(".") if places else f"{size:,.0f}"
    return Formatted(("−" if value < 0 else "") + text, value)


def fixed(value: float | None, places: int = 2) -> Formatted:
    if value is None:
        return Formatted(MISSING)
    return Formatted(f"{value:z,.{places}f}".replace("-", "−"), value)


def percent(value: float | None) -> Formatted:
    """Of a value that is in percent already."""
    return Formatted(MISSING) if value is None else Formatted(f"{number(value, 2)}%", value)


def share(fraction: float) -> Formatted:
    """Never rounded to none or all."""
    rounded = f"{fraction:.0%}"
    edges = {"0%": "under 1%" if fraction > 0 else rounded, "100%": "over 99%" if fraction < 1 else rounded}
    return Formatted(edges.get(rounded, rounded), fraction)


def p_value(value: float | None) -> Formatted:
    if value is None:
        return Formatted(MISSING)
    text = "< 0.001" if value < 0.001 else "> 0.99" if value > 0.99 else f"{value:.{3 if value < 0.1 else 2}f}"
    return Formatted(text, value)


def p_clause(value: float) -> str:
    text = p_value(value)
    return f"p {text if text[0] in '<>' else '= ' + text}".replace(" ", "\xa0")


def counted(count: float, singular: str, plural: str | None = None) -> str:
    return f"{number(count)} {singular if count == 1 else plural or singular + 's'}"


def listing(items: Iterable[Any], conjunction: str = "and", most: int | None = None) -> str:
    """Beyond `most`, the items are only counted. Those that hold a comma are set apart by semicolons."""
    names = [*map(str, items)]
    if most and len(names) > most:
        names[most:] = [f"{len(names) - most:,} more"]
    *others, last = names or [""]
    comma = "; " if most and any(", " in name for name in names) else ", "
    return f"{comma.join(others)}{comma.strip(', ')} {conjunction} {last}" if others else last


def first_upper(text: str) -> str:
    """But for the likes of `pH` and `kWh`."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]


def column_words(column: str) -> str:
    """`sampling_method` as `sampling method`."""
    return column.removeprefix("sample_").replace("_", " ")


@dataclass(frozen=True)
class Quantity:
    """Numbers in the units of one series. Every word of a unit comes from its `Measure`."""

    label: str
    measure: Measure
    spread: float | None = None
    """How much the values vary. Rounding keeps two of its digits, so that close values stay apart."""
    whole: bool = False
    """Whether the data are whole numbers, for which "81.3" would be false precision."""

    @property
    def unit(self) -> str:
        return self.measure.unit or ("%" if self.measure.whole == 100 else "")

    @property
    def words(self) -> str:
        """The unit, unless it is a sign that goes with each number, and what it is per."""
        return f"{'' if self._is_sign else self.unit} {self.measure.per_words}".strip()

    @property
    def axis(self) -> str:
        return self.label + (f" ({extra})" if (extra := self._beyond_label(self.unit)) else "")

    def efforts(self, count: float = 2) -> str:
        """The user's name for a column cannot be made plural."""
        return self.measure.effort_words + ("s" if self.measure.trapped and count != 1 else "")

    def value(self, value: float | None) -> Formatted:
        """With a sign such as $ or %, but without words."""
        value = value and self._without_noise(value)
        decimals = min(max(1 - floor(log10(self.spread)), 0), 8) if self.spread else 0
        coarse = value is not None and (self.whole or abs(value) < 1)
        shown = round(value, 2) + 0.0 if value and self.whole and self.spread else value
        text = number(shown, 2 if coarse else 3, 0 if self.whole else decimals)
        if value is None or not self._is_sign:
            return Formatted(text, value)
        if LEADING_SIGNS.fullmatch(self.unit):
            amount = fixed(abs(value)) if re.search(r"\.\d$", text) else text.lstrip("−")
            return Formatted(("−" + JOINER if value < 0 else "") + self.unit + amount, value)
        return Formatted(text + ("" if self.unit == "%" else "\xa0") + self.unit, value)

    def amount(self, value: float | None) -> str:
        """With the words that the label lacks. The user's plural cannot be made singular, so it is left off 1."""
        silent = self._is_sign or self._in_label(self.measure.per_words) or (value == 1 and self.unit[-1:] == "s")
        return f"{self.value(value)} {self._beyond_label('' if silent else self.unit)}".strip()

    def between(self, low: float, high: float) -> Formatted:
        ends = dict.fromkeys((self.value(low), self.value(high)))
        return Formatted(" to ".join(ends), {"low": low, "high": high})

    def change(self, size: float, in_percent: bool = False, bare: bool = False) -> str:
        """A difference. One between percentages is in points."""
        size = round(size, 9) if in_percent else self._without_noise(size)
        if in_percent:
            return percent(size)
        if self.unit == "%":
            return number(size, 2) + ("" if bare else " percentage points")
        rounded = float(f"{size:.2g}") if abs(size) < 100 else float(f"{size:.3g}")
        plain = replace(self, spread=None, whole=False)
        return plain.value(rounded) if bare else plain.amount(rounded)

    def _without_noise(self, value: float) -> float:
        """What arithmetic leaves of a zero."""
        return 0 if abs(value) < 1e-9 * (self.spread or 0) else value

    @property
    def _is_sign(self) -> bool:
        return self.unit == "%" or self.unit.startswith("°") or bool(LEADING_SIGNS.fullmatch(self.unit))

    def _in_label(self, words: str) -> bool:
        label, words = (re.sub("[-_]", " ", text) for text in (self.label, words))
        return bool(words and re.search(rf"(?<!\w){re.escape(words)}(?!\w)", label, re.IGNORECASE))

    def _beyond_label(self, unit: str) -> str:
        return " ".join(words for words in (unit, self.measure.per_words) if not self._in_label(words)).strip()
