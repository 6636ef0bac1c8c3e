"""The user's Markdown as paragraphs and tables, for the formats that are not HTML."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from markdown_it.tree import SyntaxTreeNode

from reportgen.report.document import DataTable, OwnText
from reportgen.report.writers.markdown import parse_markdown
from reportgen.report.writers.sandbox import OWN, environment_for, template_errors


@dataclass(frozen=True)
class Span:
    text: str
    marks: frozenset[str] = frozenset()
    """Of `strong`, `em`, `s` and `code_inline`."""
    link: str = ""


@dataclass(frozen=True)
class Prose:
    spans: Sequence[Span]
    kind: Literal["plain", "heading", "quote", "code", "bullet", "number", "continued"] = "plain"
    depth: int = 0
    """How many lists it is in."""
    start: int | None = None
    """The number of an item that begins a list."""


ReadOwnText = Callable[[OwnText], list[Prose | DataTable]]


def read_own_text(own: OwnText, variables: dict[str, Any]) -> list[Prose | DataTable]:
    with template_errors():
        tokens = parse_markdown(own, OWN + own.key, environment_for({}), variables | {"medium": "print"})
    return list(_blocks(SyntaxTreeNode(tokens), Prose(())))


def _blocks(parent: SyntaxTreeNode, like: Prose) -> Iterator[Prose | DataTable]:
    for node in parent.children:
        if node.type == "paragraph":
            yield replace(like, spans=list(_spans(node)))
        elif node.type == "heading":
            yield Prose(list(_spans(node)), "heading")
        elif node.type in ("fence", "code_block"):
            yield Prose([Span(node.content.rstrip("\n"))], "code")
        elif node.type == "blockquote":
            yield from _blocks(node, Prose((), "quote"))
        elif node.type == "table":
            header, *rows = (
                [_text(cell) for cell in row.children] for part in node.children for row in part.children
            )
            yield from [DataTable("", header, rows)] if rows else []
        elif node.type.endswith("_list"):
            yield from _items(node, like.depth + 1)
        like = replace(like, kind="continued", start=None) if like.depth else like


def _items(node: SyntaxTreeNode, depth: int) -> Iterator[Prose | DataTable]:
    for item in node.children:
        if node.type == "bullet_list":
            yield from _blocks(item, Prose((), "bullet", depth))
        else:
            start = None if item.previous_sibling else int(node.attrs.get("start", 1))
            yield from _blocks(item, Prose((), "number", depth, start))


def _spans(parent: SyntaxTreeNode, marks: frozenset[str] = frozenset(), link: str = "") -> Iterator[Span]:
    for node in parent.children:
        if node.children:
            yield from _spans(node, marks | {node.type}, str(node.attrs.get("href", link)))
        elif node.token:
            text = {"softbreak": " ", "hardbreak": "\n"}.get(node.type, node.content)
            yield Span(text, marks | {node.type}, link)


def _text(cell: SyntaxTreeNode) -> str:
    return "".join(span.text for span in _spans(cell))
