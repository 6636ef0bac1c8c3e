"""The unit that a file states apart from its values: in a row of units, a caption or a flag beside each."""

import re

from reportgen.table.guess.roles import Roles
from reportgen.table.guess.shape import spread_texts
from reportgen.table.guess.vocabulary import CHANGE, SHARE, STATISTIC, is_bare, mentions
from reportgen.table.source import Source

_SCALED = re.compile(
    r"(?i)(?:^|[(\[]|\bin )((?:thousands?|[mb]illions?|mil|miles de|milhões|millones|milliers) (?:of )?"
    r"(?:[^\W\d]+ ?){1,2})(?=$|[)\].,;])"
)
_DIVIDED = CHANGE | SHARE | STATISTIC | {"per", "price", "prices"}
_COMPOUND = re.compile(r"[a-zµμ]{1,3}(/[a-z]{1,2}[23²³]?|[a-z]-[123])")


def stated_unit(source: Source, roles: Roles, label: str) -> str:
    """Nothing where the label has it already, or where it says only that something was counted."""
    name = roles.value or ""
    unit = source.unit_of(name) or _beside(source, name) or _in_captions(source, name)
    shown = re.search(rf"(?i)(?<!\w){re.escape(unit)}(?!\w)", label)
    return "" if shown or (is_bare(unit) and len(unit) > 2 and "/" not in unit) else unit


def _in_captions(source: Source, name: str) -> str:
    """A table in `millions of dollars` may have a column of percentages too."""
    if mentions(name, _DIVIDED) or "(" in name:
        return ""
    found = {match[1].strip() for line in source.captions for match in _SCALED.finditer(line)}
    unit = found.pop() if len(found) == 1 else ""
    return unit[:1].lower() + unit[1:]


def _beside(source: Source, name: str) -> str:
    """The next column may give a status and the unit in each cell, as in `V ugm-3`."""
    following = source.names[source.names.index(name) + 1 :][:1]
    texts = [text for other in following for text in spread_texts(source.preview[other])]
    ends = {text.split()[-1] for text in texts}
    return ends.pop() if len(ends) == 1 and _COMPOUND.fullmatch(min(ends)) else ""
