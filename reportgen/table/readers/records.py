"""JSON: a list of records, wherever it is wrapped, or a record on each line."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from reportgen.errors import InputError
from reportgen.table.cells import is_words
from reportgen.table.guess.vocabulary import DATE, is_bare, mentions, says
from reportgen.table.readers.base import Table
from reportgen.table.readers.content import Content
from reportgen.table.readers.text import Text
from reportgen.table.readers.typed import Frame, HeldRows

Opener = Callable[[], Table]
_DEEPEST = 6
_SPACE = re.compile(r"\s*")


def is_json(content: Content) -> bool:
    start = content.start(400).translate(None, b"\0\xef\xbb\xbf\xff\xfe \t\r\n")
    return bool(re.match(rb'\{["}]|\[[{\[\]]', start))


def json_tables(text: Text) -> dict[str, Opener]:
    """By the keys that lead to each, joined with dots."""
    try:
        values = list(_values(text.whole()))
    except json.JSONDecodeError as error:
        raise InputError(f"{text.name}, line {error.lineno}: this is not valid JSON. Export it again.") from None
    except RecursionError:
        raise InputError(f"{text.name} is nested too deeply to be a table. Give a list of records.") from None
    return {
        ".".join(path): opener for path, opener in _tables(values[0] if len(values) == 1 else values, (), text)
    }


def _values(text: str) -> Iterator[Any]:
    # Numbers stay as they are written, so that a long id loses no digit.
    decoder, at = json.JSONDecoder(parse_float=str, parse_int=str), 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        value, at = decoder.raw_decode(text, space.end())
        yield value


def _all(kind: Any, values: Any) -> bool:
    return len(values) > 1 and all(isinstance(value, kind) for value in values)


def _is_column(value: Any) -> bool:
    return isinstance(value, list) and _all(str | bool | None, value)


def _tables(node: Any, path: tuple[str, ...], text: Text) -> Iterator[tuple[tuple[str, ...], Opener]]:
    if not isinstance(node, list | dict) or len(path) > _DEEPEST:
        return
    if opener := (_of_list if isinstance(node, list) else _of_object)(node, text):
        yield path, opener
        return
    for key, child in node.items() if isinstance(node, dict) else enumerate(node, 1):
        for found, opener in _tables(child, (*path, str(key)), text):
            beside = isinstance(node, dict) and len(found) == len(path) + 1
            yield found, partial(_described, opener, node, found) if beside else opener


def _described(opener: Opener, beside: Any, path: tuple[str, ...]) -> Table:
    """What stands beside the records gives their title and unit. Other scalars may be a request's secrets."""
    table = opener()
    texts = {key: value for key, value in beside.items() if isinstance(value, str) and value}
    captions = [f"title: {text}" for key, text in texts.items() if key.lower() in ("title", "description")]
    plain = [name for name in table.names if is_bare(name)]
    values = plain or [name for name in table.names if not mentions(name, DATE)]
    unit = next((text for key, text in texts.items() if key.lower() in ("unit", "units")), "")
    units = dict.fromkeys(values, unit) if unit and len(values) == 1 else {}
    if isinstance(each := beside.get(f"{path[-1]}_units"), dict):
        units |= {name: each[name] for name in table.names if isinstance(each.get(name), str)}
    subject = [key for key in path if not is_bare(key) and (says(key) or (unit and key != path[-1]))]
    descriptions = dict.fromkeys(plain, subject[-1]) if subject and len(plain) == 1 else {}
    own = table.heading
    table.heading = replace(
        own,
        captions=(*captions, *own.captions),
        units=units | own.units,
        descriptions=descriptions | own.descriptions,
    )
    return table


def _of_list(node: Any, text: Text) -> Opener | None:
    if _all(dict, node):
        return lambda: Frame(pd.json_normalize(node), text.content.file)
    if len(node) > 1 and all(map(_is_column, node)):
        return partial(
            HeldRows, text.content.file, [["" if cell is None else cell for cell in row] for row in node]
        )
    return None


def _heads(names: Any, rows: list[list[Any]]) -> bool:
    return _is_column(names) and {len(names)} == set(map(len, rows)) and any(is_words(str(name)) for name in names)


def _of_object(node: Any, text: Text) -> Opener | None:
    """Rows beside their names, a list for each column, or a record for each date."""
    file, values = text.content.file, list(node.values())
    names = next((node[key] for key in ("columns", "fields", "column_names") if _is_column(node.get(key))), None)
    if names and isinstance(node.get("data"), list) and all(map(_is_column, node["data"])):
        return _of_list([names, *node["data"]], text)
    # Under other keys, the one list of names that is as long as every row heads the rows.
    tables = [rows for rows in values if isinstance(rows, list) and rows and all(map(_is_column, rows))]
    headed = [[names, *rows] for rows in tables for names in values if _heads(names, rows)]
    if len(headed) == 1:
        return _of_list(headed[0], text)
    if len(values) > 1 and all(map(_is_column, values)) and len(set(map(len, values))) == 1:
        return lambda: Frame(pd.DataFrame(node), file)
    if len(node) > 2 and all(key[:1].isdigit() for key in node):
        rows = [{"date": key} | (row if isinstance(row, dict) else {"value": row}) for key, row in node.items()]
        return _of_list(rows, text)
    if _all(dict, values) and "0" in values[0]:  # as pandas writes a frame
        return lambda: Frame(pd.DataFrame(node).reset_index(drop=True), file)
    return None
