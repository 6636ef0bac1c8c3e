"""The user's Markdown, with the results as variables. Raw HTML and images are off."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from jinja2 import Environment, Template
from jinja2.runtime import Context
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from reportgen.report.document import OwnText

_markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")


def render_markdown(own: OwnText, filename: str, context: Context, table: Callable[..., str]) -> Markup:
    tokens = parse_markdown(own, filename, context.environment, context.get_all())
    for token in tokens:
        if token.type.startswith("heading"):
            token.tag = "h3"
    return Markup(_render(list(_with_tables(iter(tokens), table))))


def parse_markdown(
    own: OwnText, filename: str, environment: Environment, variables: dict[str, Any]
) -> list[Token]:
    plain = environment.overlay(autoescape=False, finalize=_as_text)
    code = plain.compile(own.markdown, own.key, filename)
    return _markdown.parse(Template.from_code(plain, code, plain.globals).render(variables))


def _as_text(value: Any) -> str:
    """A site called `*north*` is a name, not emphasis."""
    return re.sub(r"[\\`*_\[\]#|<>&~\n]", lambda match: f"&#{ord(match[0])};", str(value))


def _with_tables(tokens: Iterator[Token], table: Callable[..., str]) -> Iterator[Token]:
    """Tables are set like the report's own, so that they fit the page and can be downloaded."""
    for token in tokens:
        if token.type != "table_open":
            yield token
            continue
        rows: list[list[Markup]] = []
        while (inner := next(tokens)).type != "table_close":
            if inner.type == "tr_open":
                rows.append([])
            elif inner.type == "inline":
                rows[-1].append(Markup(_render([inner])))
        yield Token("html_block", "", 0, content=str(table("", rows[0], rows[1:])))


def _render(tokens: list[Token]) -> str:
    return _markdown.renderer.render(tokens, _markdown.options, {})
