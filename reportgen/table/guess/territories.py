"""Whether a place may contain others, by the names of countries and world regions that Babel holds."""

import re
from collections.abc import Iterable
from functools import cache

from reportgen.table.cells import fold

UNIONS = frozenset({"EU", "EZ"})


@cache
def _codes() -> dict[str, str]:
    from babel import Locale

    names = Locale("en").territories
    return {fold(name): code for code, name in names.items()} | {"eu": "EU", "ea": "EZ", "euro area": "EZ"}


def _code(label: str) -> str | None:
    """`EU27_2020` and `European Union (27)` are both the union."""
    return _codes().get(re.sub(r"\s*(\(.*|[-_\d].*)", "", fold(label)))


def are_countries(labels: list[str]) -> bool:
    return 2 * sum(bool(_code(label)) for label in labels) > len(labels)


def may_contain(label: str, others: Iterable[str]) -> bool:
    """A world region may contain any place, and a country any places that are not countries."""
    code = _code(label)
    return code is not None and (code.isdigit() or code in UNIONS or not any(map(_code, others)))
