"""Keeps contacts' names and e-mail addresses out of the cache, and so out of every output."""

import hashlib
import re
from collections.abc import Iterable

_PERSONAL = re.compile(r"e.?mail|contact(?!_affiliation)|author|submitted.?by|contributor|orcid|phone")
_ADDRESS = re.compile(r"(?<![\w.+'%-])[\w.+'%-]+@(?:[\w-]+\.)+[^\W\d_]{2,}")
REMARKS = frozenset(
    {
        "additional_location_info", "additional_sample_info", "contact_affiliation", "description", "notes",
        "remarks_comments",
    }
)  # fmt: skip
"""The columns in which a contact may be named in passing. A citation's authors are credit, and stay."""


def is_personal(column: str) -> bool:
    return bool(_PERSONAL.search(column))


def full_names(cells: Iterable[str]) -> list[str]:
    """The names in personal cells, longest first. One word, such as `Unknown`, is not taken for a name."""
    names = {name.strip() for cell in cells for name in re.split(r"[;,]", cell) + [cell]}  # noqa: RUF005
    return sorted((name for name in names if " " in name), key=lambda name: (-len(name), name))


def without_names(text: str, names: Iterable[str]) -> str:
    for name in names:
        text = text.replace(name, "")
    return text.strip(" ,;:")


def masked_addresses(cell: str) -> str:
    """Each address becomes a tag of its own, so that two sites named like `BG@St.Marys` stay two."""
    return _ADDRESS.sub(lambda found: f"[address {hashlib.sha256(found[0].encode()).hexdigest()[:6]}]", cell)


def without_addresses(text: str) -> str:
    return re.sub(r"\(\s*\)|<\s*>|\[address \w{6}\]", "", _ADDRESS.sub("", text))
