"""One formatter for each kind of number. None of them depends on the locale."""

import re
from dataclasses import dataclass
from math import floor, log10
from typing import Any, Self

from reportgen.series.measure import TRAP_EFFORTS

MISSING = "–"
JOINER = "\u2060"
"""Without it a line may break between a minus and a currency sign, and a loss read as a gain."""
LEADING_SIGNS = re.compile(r"[A-Z]{0,2}[$£€¥₹]")


class Formatted(str):
    """Text that remembers its value, so that a table's download holds the number unrounded."""

    raw: Any

    def __new__(cls, text: str, raw: Any = None) -> Self:
        formatted = super().__new__(cls, text)
        formatted.raw = raw
        return formatted


def number(value: float | None, digits: int = 3, decimals: int = 0) -> Formatted:
    """To `digits` significant digits and at least `decimals` places. A whole number is written in full."""
    if value is None:
        return Formatted(MISSING, "")
    size = abs(value)
    if size >= 1e15 or 0 < size < 1e-6:
        text = f"{size:.{digits - 1}e}"
    else:
        places = max(digits - 1 - floor(log10(size)), decimals) if size else 0
        text = f"{size:,.{places}f}".rstrip("0").rstrip(".") if places else f"{size:,.0f}"
    return Formatted(("−" if value < 0 else "") + text, value)


def fixed(value: float | None, places: int = 2) -> Formatted:
    if value is None:
        return Formatted(MISSING, "")
    return Formatted(f"{value:z,.{places}f}".replace("-", "−"), value)


def percent(value: float | None) -> Formatted:
    """Of a value that is in percent already."""
    return Formatted(MISSING, "") if value is None else Formatted(f"{number(value, 2)}%", value)


def share(fraction: float) -> Formatted:
    """Never rounded to none or all."""
    rounded = f"{fraction:.0%}"
    edges = {"0%": "under 1%" if fraction > 0 else rounded, "100%": "over 99%" if fraction < 1 else rounded}
    return Formatted(edges.get(rounded, rounded), fraction)


def p_value(value: float | None) -> Formatted:
    if value is None:
        return Formatted(MISSING, "")
    text = "< 0.001" if value < 0.001 else "> 0.99" if value > 0.99 else f"{value:.{3 if value < 0.1 else 2}f}"
    return Formatted(text, value)


def p_clause(value: float) -> str:
    text = p_value(value)
    return f"p {text if text[0] in '<>' else '= ' + text}".replace(" ", "\xa0")


def counted(count: float, singular: str, plural: str | None = None) -> str:
    return f"{number(count)} {singular if count == 1 else plural or singular + 's'}"


def listing(items: Any, conjunction: str = "and") -> str:
    *most, last = [*map(str, items)] or [""]
    return f"{', '.join(most)} {conjunction} {last}" if most else last


@dataclass(frozen=True)
class Units:
    """Numbers in the units of one series."""

    label: str
    unit: str
    per: str
    spread: float | None
    """How much the values vary. Rounding keeps two of its digits, so that close values stay apart."""
    whole: bool = False
    """Whether the data are whole numbers, for which "81.3" would be false precision."""

    @property
    def effort(self) -> str:
        """What a rate is divided by, in the singular."""
        return TRAP_EFFORTS.get(self.per, self.per)

    @property
    def words(self) -> str:
        """The unit, unless it is a sign that goes with each number, and the effort."""
        return " ".join(filter(None, ["" if self._is_sign else self.unit, self.per and f"per {self.effort}"]))

    @property
    def axis(self) -> str:
        return self.label + (f" ({extra})" if (extra := self._beyond_label(self.unit)) else "")

    def value(self, value: float | None) -> Formatted:
        """With a sign such as $ or %, but without words."""
        value = value and self._without_noise(value)
        decimals = min(max(1 - floor(log10(self.spread)), 0), 8) if self.spread else 0
        coarse = value is not None and (self.whole or abs(value) < 1)
        shown = round(value, 2) + 0.0 if value and self.whole and self.spread else value
        text = Formatted(
            number(shown, 2 if coarse else 3, 0 if self.whole else decimals), "" if value is None else value
        )
        if value is None or not self._is_sign:
            return text
        if LEADING_SIGNS.fullmatch(self.unit):
            amount = fixed(abs(value)) if re.search(r"\.\d$", text) else text.lstrip("−")
            return Formatted(("−" + JOINER if value < 0 else "") + self.unit + amount, value)
        return Formatted(text + ("" if self.unit == "%" else "\xa0") + self.unit, value)

    def amount(self, value: float | None) -> str:
        """With the words that the label lacks. The user's plural cannot be made singular, so it is left off 1."""
        silent = self._is_sign or (value == 1 and self.unit.endswith("s")) or self._label_has_effort
        unit = "" if silent else self.unit
        return f"{self.value(value)} {self._beyond_label(unit)}".strip()

    def change(self, size: float, in_percent: bool = False, bare: bool = False) -> str:
        """A difference. One between percentages is in points."""
        size = round(size, 9) if in_percent else self._without_noise(size)
        if in_percent:
            return percent(size)
        if self.unit == "%":
            return number(size, 2) + ("" if bare else " percentage points")
        rounded = float(f"{size:.2g}") if abs(size) < 100 else float(f"{size:.3g}")
        plain = Units(self.label, self.unit, self.per, None)
        return plain.value(rounded) if bare else plain.amount(rounded)

    def _without_noise(self, value: float) -> float:
        """What arithmetic leaves of a zero."""
        return 0 if abs(value) < 1e-9 * (self.spread or 0) else value

    @property
    def _is_sign(self) -> bool:
        return self.unit == "%" or self.unit.startswith("°") or bool(LEADING_SIGNS.fullmatch(self.unit))

    @property
    def _label_has_effort(self) -> bool:
        return bool(self.per) and " per " in self.label.casefold()

    def _beyond_label(self, unit: str) -> str:
        in_label = re.search(rf"(?<!\w){re.escape(unit)}(?!\w)", self.label, re.IGNORECASE)
        effort = f"per {self.effort}" if self.per and not self._label_has_effort else ""
        return f"{'' if in_label else unit} {effort}".strip()
