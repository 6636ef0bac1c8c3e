"""Which of the user's texts go on a bulletin, and which on its groups' reports.

A text or template that names a variable which only one of the two has is for that one.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace

from jinja2 import Environment, TemplateSyntaxError, nodes

from reportgen.report.assets import template_text
from reportgen.report.look import Look
from reportgen.report.sections import OWN_TEXTS

BULLETIN_ONLY = frozenset({"groups", "totals", "measures", "failed"})


def without_texts_naming(look: Look, absent: Collection[str], unless: Collection[str] = ()) -> Look:
    named = {key: set(_names(look, key)) for key in (*OWN_TEXTS, "template")}
    unfit = [key for key, names in named.items() if names.isdisjoint(unless) and not names.isdisjoint(absent)]
    return replace(look, settings=look.settings.model_copy(update=dict.fromkeys(unfit)))


def _names(look: Look, key: str) -> Iterator[str]:
    """The variables that it reads, and does not set itself."""
    texts = [getattr(look.settings, key) or ""]
    if key == "template" and look.template:
        kept = (name for name in look.assets if name == look.template or name.endswith((".html", ".j2", ".jinja")))
        texts = [template_text(look.assets[name], name) for name in kept]
    for text in filter(None, texts):
        try:
            names = list(Environment(autoescape=True).parse(text).find_all(nodes.Name))
        except TemplateSyntaxError:  # Rendering reports it, with its line.
            continue
        yield from {name.name for name in names} - {name.name for name in names if name.ctx != "load"}
