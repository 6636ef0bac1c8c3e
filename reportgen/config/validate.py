"""Check a document against the schema, and word every problem with its place and a suggestion."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from reportgen.config.document import Document, KeyPath
from reportgen.errors import InputError, suggest

Schema = TypeVar("Schema", bound=BaseModel)
NULL_HAS_MEANING = {"replace", "accent"}


def validate(document: Document, schema: type[Schema]) -> Schema:
    data = _without_blanks(document.data)
    try:
        config = schema.model_validate(data)
    except ValidationError as error:
        raise InputError("\n".join([*document.problems, *_word_errors(error, data, document, schema)])) from None
    if document.problems:
        raise InputError("\n".join(document.problems))
    return config


def _without_blanks(data: Any, parent: str = "") -> Any:
    """A key with nothing after it means the default, and a model with nothing after it is the mean."""
    if not isinstance(data, dict) or parent in {*NULL_HAS_MEANING, "where", "exclude", "sampled"}:
        return data
    return {
        key: {} if value is None and parent == "models" else _without_blanks(value, key)
        for key, value in data.items()
        if value is not None or parent == "models" or key == "accent"
    }


def _word_errors(error: ValidationError, data: Any, document: Document, schema: type[BaseModel]) -> list[str]:
    by_path: dict[KeyPath, ErrorDetails] = {}
    for details in error.errors():
        by_path.setdefault(_path_in(data, details), details)
    # A value that fits no branch of a union fails once in each: the deepest failure says most.
    deepest = [path for path in by_path if not any(other[: len(path)] == path != other for other in by_path)]
    order = {path: index for index, path in enumerate(document.places)}
    deepest.sort(key=lambda path: order.get(path, len(order)))
    return [_word(path, by_path[path], document, schema) for path in deepest]


def _path_in(data: Any, details: ErrorDetails) -> KeyPath:
    """The error's location without the names of union branches."""
    path: list[str | int] = []
    for part in details["loc"]:
        if (isinstance(data, dict) and part in data) or (isinstance(data, list) and part in range(len(data))):
            path.append(part)
            data = data[part]  # type: ignore[index]
    return (*path, details["loc"][-1]) if details["type"] == "missing" else tuple(path)


def _word(path: KeyPath, details: ErrorDetails, document: Document, schema: type[BaseModel]) -> str:
    known = (path[:length] for length in range(len(path), -1, -1) if path[:length] in document.places)
    place = document.places.get(next(known, ()), document.name)
    key = ".".join(part for part in path if isinstance(part, str))
    kind, found = details["type"], details["input"]
    if kind == "extra_forbidden":
        return f"{place}: `{key}` is not a key.{_advice_on_key(path, schema)}"
    if kind == "missing":
        return f"{place}: `{key}` needs {'more values' if isinstance(path[-1], int) else 'to be given'}."
    if kind in ("model_type", "dict_type"):
        return f"{place}: `{key or 'the config'}` should hold `key: value` pairs, but is {found!r}."
    if kind == "value_error":
        problem = str(details["ctx"]["error"]).rstrip(".")
        return f"{place}: {key and f'`{key}`: '}{problem}.".replace("?.", "?")
    wanted = details["msg"].replace("Input should", "it should").split(", unable")[0]
    near = suggest(str(found), re.findall("'(.*?)'", wanted)) if kind == "literal_error" else ""
    return f"{place}: `{key}` is {found!r}, but {wanted[0].lower()}{wanted[1:]}.{near}"


def _advice_on_key(path: KeyPath, schema: type[BaseModel]) -> str:
    name, everywhere = str(path[-1]), list(_keys(schema))
    siblings = [
        key[-1]
        for key in everywhere
        if len(key) == len(path)
        and all(part in (given, "NAME") for part, given in zip(key[:-1], path, strict=False))
    ]
    if homes := [".".join(key) for key in everywhere if key[-1] == name]:
        return f" It belongs at `{min(homes, key=len)}`."
    return suggest(name, siblings) or f" The keys here are {', '.join(siblings)}."


def _keys(annotation: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield (*path, name)
            yield from _keys(field.annotation, (*path, name))
    else:
        named = ("NAME",) if getattr(annotation, "__origin__", None) is dict else ()
        for argument in get_args(annotation):
            yield from _keys(argument, (*path, *named))
