"""Whether a place may contain others, by the names of countries and world regions that Babel holds."""

import re
from collections.abc import Iterable
from functools import cache

from reportgen.table.cells import fold

UNIONS = frozenset({"EU", "EZ"})
SHORT_NAMES = {"eu": "EU", "ea": "EZ", "euro area": "EZ", "uk": "GB", "us": "US", "usa": "US"}


@cache
def _codes() -> dict[str, str]:
    from babel import Locale

    names = Locale("en").territories
    return {fold(name): code for code, name in names.items()} | SHORT_NAMES


def _code(label: str) -> str | None:
    """`EU27_2020` and `European Union (27)` are both the union."""
    return _codes().get(re.sub(r"\s*(\(.*|[-_\d].*)", "", fold(label)))


def is_territory(label: str) -> bool:
    return _code(label) is not None


def may_contain(label: str, others: Iterable[str]) -> bool:
    """A world region may contain any place, and a country any places that are not countries."""
    code = _code(label)
    return code is not None and (code.isdigit() or code in UNIONS or not any(map(_code, others)))
