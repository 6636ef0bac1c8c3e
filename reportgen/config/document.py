"""YAML as plain data, with the line of each key.

Every scalar stays text until the schema asks for a number, so `007`, `1.10` and `NO` mean what was typed.
"""

from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.reader import ReaderError

from reportgen.errors import InputError

KeyPath = tuple[str | int, ...]
MOST_VALUES = 50_000
"""Aliases can make a small file stand for a vast one."""
QUOTE_ADVICE = "Indent with spaces, and quote any text that starts with %, *, {, [ or @ or that holds ': '."


@dataclass
class Document:
    name: str
    data: Any = None
    places: dict[KeyPath, str] = field(default_factory=dict)
    """Where each key was given, as a message shows it."""
    problems: list[str] = field(default_factory=list)


def parse_yaml(content: bytes | str, name: str) -> Document:
    document = Document(name)
    try:
        root = YAML(typ="safe", pure=True).compose(content)
        document.data = None if root is None else _plain(root, (), document)
    except MarkedYAMLError as error:
        line = (error.problem_mark or error.context_mark).line + 1
        raise InputError(f"{name}:{line}: this is not valid YAML ({error.problem}). {QUOTE_ADVICE}") from None
    except ReaderError:
        raise InputError(f"{name} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except (YAMLError, RecursionError):
        raise InputError(f"{name} is not YAML that can be read: it is broken, or nested without end.") from None
    return document


def _plain(node: Node, path: KeyPath, document: Document) -> Any:
    if len(document.places) > MOST_VALUES:
        raise InputError(f"{document.name} holds more than {MOST_VALUES:,} values, the limit for a config.")
    document.places.setdefault(path, _place(node, document))
    if isinstance(node, ScalarNode):
        return None if str(node.tag).endswith(":null") else node.value
    if isinstance(node, MappingNode):
        return _mapping(node, path, document)
    return [_plain(item, (*path, index), document) for index, item in enumerate(node.value)]


def _mapping(node: MappingNode, path: KeyPath, document: Document) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, value in node.value:
        place = _place(key, document)
        if not isinstance(key, ScalarNode):
            raise InputError(f"{place}: text that starts with {{{{ must be in quotes.")
        if key.value == "<<" and isinstance(value, MappingNode):
            merged |= _mapping(value, path, document)
        elif key.value in own:
            first = document.places[(*path, key.value)]
            document.problems.append(f"{place}: `{key.value}` is given twice (first at {first}). Keep one.")
        else:
            document.places[(*path, key.value)] = place
            own[key.value] = _plain(value, (*path, key.value), document)
    return merged | own


def _place(node: Node, document: Document) -> str:
    return f"{document.name}:{node.start_mark.line + 1}"
