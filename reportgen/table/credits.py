"""Credit the datasets of a saved VecDyn export, from its own columns. No person's contact details are kept."""

import re
from dataclasses import replace

from reportgen.sources.fetched import Credit, Origin
from reportgen.sources.vecdyn.privacy import without_addresses
from reportgen.table.cells import is_missing
from reportgen.table.columns import Rows, combine
from reportgen.table.source import Source

CREDIT_COLUMNS = {
    "title": ("title",),
    "id": ("datasetid",),
    "citation": ("citation", "dataset_citation", "publication_citation"),
    "doi": ("doi", "curatedbydoi"),
    "licence": ("dataset_license",),
    "provider": ("contact_affiliation",),
    "curator": ("curatedbycitation",),
}
MOST_CREDITS = 500
_DOI = re.compile(r"10\.\d{4,9}/[^\s,;]*[^\s,;.]")


def credited(source: Source, rows: Rows) -> Origin:
    columns = {
        field: [rows[spelt] for name in names if (spelt := source.find(name)) and spelt in rows.columns]
        for field, names in CREDIT_COLUMNS.items()
    }
    _, examples = combine((column.codes for some in columns.values() for column in some), len(rows))
    credits = set()
    for row in examples[: 20 * MOST_CREDITS]:
        cells = {field: [column.at(row) for column in some] for field, some in columns.items()}
        known = {
            field: [without_addresses(text).strip() for text in texts if not is_missing(text)]
            for field, texts in cells.items()
        }
        found = {field: texts[0] for field, texts in known.items() if texts and texts[0]}
        if found.keys() - {"id", "provider"}:
            credits.add(_credit(found, rows.files[rows.file[row]].name))
    ordered = sorted(credits, key=lambda credit: (credit.id or 0, credit.title, repr(credit)))
    return replace(source.origin, credits=tuple(ordered[:MOST_CREDITS]))


def _credit(found: dict[str, str], file: str) -> Credit:
    cited = _DOI.search(found.get("citation", ""))
    return Credit(
        title=found.get("title", file),
        id=int(found["id"]) if found.get("id", "").isdecimal() else None,
        citation=found.get("citation"),
        doi=found.get("doi", cited[0] if cited else None),
        licence=found.get("licence"),
        provider=found.get("provider"),
        curator=found.get("curator"),
    )
