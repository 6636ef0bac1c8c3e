"""A dataset's credit, from its catalogue entry or from its own rows, which use the same field names."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from reportgen.sources.fetched import Credit
from reportgen.sources.vecdyn.privacy import full_names, is_personal, without_addresses, without_names

CREDIT_FIELDS = (
    "title", "citation", "doi", "dataset_license", "data_rights", "contact_affiliation", "curatedbycitation",
    "curatedbydoi",
)  # fmt: skip
MISSING = ("", "NA", "NULL", "NaN", "None", "nan", "null")
"""The ways in which an export might spell an empty cell."""


def plain(value: Any) -> str | None:
    """One line that is safe to print, or None for a field that holds nothing."""
    text = without_addresses(str(value))
    text = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    return None if text in MISSING else text


def credit_from(dataset: int, fields: Mapping[str, Any]) -> Credit:
    """`fields` has lower-case keys."""
    text = {name: plain(fields.get(name)) for name in CREDIT_FIELDS}
    people = full_names(str(value) for name, value in fields.items() if is_personal(name))
    curator, curator_doi = text["curatedbycitation"], text["curatedbydoi"]
    return Credit(
        title=text["title"] or "",
        id=dataset,
        citation=text["citation"],
        doi=text["doi"],
        licence=text["dataset_license"] or text["data_rights"],
        provider=without_names(text["contact_affiliation"] or "", people) or None,
        curator=f"{curator} ({curator_doi})" if curator and curator_doi else curator or curator_doi,
    )


def updated(credit: Credit, newer: Credit) -> Credit:
    """`credit`, with whatever `newer` states."""
    return replace(credit, **{name: value for name, value in asdict(newer).items() if value})
