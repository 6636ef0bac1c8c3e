"""One form for a dataset's rows, whichever route brought them and in whatever order.

Columns are dictionary-encoded throughout: most hold a handful of texts, so cleaning touches each text once and
memory stays at a few bytes a cell.
"""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from reportgen.sources.vecdyn.credit import CREDIT_FIELDS, MISSING
from reportgen.sources.vecdyn.privacy import REMARKS, full_names, is_personal, masked_addresses, without_names

TEXT = pa.dictionary(pa.int32(), pa.string())
WRAPPED_DATE = r"""^\[\s*['"]?([^\[\],'"]*?)['"]?\s*\]$"""
SORT_FIRST = ("sample_end_date", "sample_start_date")
MOST_NAMES = 200


def from_records(records: list[dict[str, str]]) -> pa.Table:
    names = sorted({name for record in records for name in record})
    return pa.table({name: pa.array([record.get(name, "") for record in records], TEXT) for name in names})


def tidy(raw: pa.Table) -> pa.Table:
    """Drop the personal columns and the empty ones, which JSON leaves out, and sort the columns and the rows."""
    personal = [name for name in raw.column_names if is_personal(name)]
    people = full_names(text for name in personal for text in _texts(raw[name])[:MOST_NAMES])
    # Only JSON rows carry the id, and the file is named after it.
    kept = sorted(set(raw.column_names) - {*personal, "datasetid", ""})
    columns = {name: _cleaned(name, raw[name], people) for name in kept}
    columns = {name: cells for name, cells in columns.items() if not cells.dictionary.equals(pa.array([""]))}
    varying = [name for name in columns if len(columns[name].dictionary) > 1]
    if not varying:
        return pa.table(columns)
    keys = [(name, "ascending") for name in sorted(varying, key=lambda name: name not in SORT_FIRST)]
    order = pc.sort_indices(pa.table({name: columns[name].indices for name in varying}), sort_keys=keys)
    return pa.table(columns | {name: columns[name].take(order) for name in varying})


def write(table: pa.Table, path: Path) -> None:
    # Without Arrow's schema, the columns read back as plain text.
    pq.write_table(table, path, compression="zstd", store_schema=False, write_statistics=False)
    # Arrow would keep the download's working memory for the rest of the run, where NumPy cannot use it.
    pa.default_memory_pool().release_unused()


def credit_fields(table: pa.Table) -> dict[str, str]:
    """The credit that the rows themselves carry."""
    return {name: "; ".join(_texts(table[name])[:5]) for name in CREDIT_FIELDS if name in table.column_names}


def _texts(column: pa.ChunkedArray) -> list[str]:
    return sorted(text for text in column.combine_chunks().dictionary.to_pylist() if text)


def _cleaned(name: str, column: pa.ChunkedArray, people: list[str]) -> pa.DictionaryArray:
    """The column with clean texts in a sorted dictionary, so that its codes sort as its texts do."""
    cells = column.combine_chunks()
    texts, codes = cells.dictionary, cells.indices
    if codes.null_count:
        codes = codes.fill_null(len(texts))
        texts = pa.concat_arrays([texts, pa.array([""])])
    texts = pc.utf8_trim_whitespace(texts)
    if "date" in name:
        texts = pc.replace_substring_regex(texts, WRAPPED_DATE, r"\1")
    if name in REMARKS and people:
        texts = pa.array([without_names(text, people) for text in texts.to_pylist()])
    if pc.any(pc.match_substring(texts, "@")).as_py():
        texts = pa.array([masked_addresses(text) for text in texts.to_pylist()])
    texts = pc.if_else(pc.is_in(texts, pa.array(MISSING)), "", texts)
    distinct = texts.unique().sort()
    return pa.DictionaryArray.from_arrays(pc.index_in(texts, distinct).take(codes), distinct)
