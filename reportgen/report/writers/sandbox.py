"""The Jinja environment: sandboxed, escaping, strict about undefined names, and reading no file of the user's."""

import pickle
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from reportgen.calendars import Calendar
from reportgen.config.report import BUILT_IN, SECTIONS
from reportgen.errors import InputError, ReportgenError
from reportgen.report.assets import LINKED_FILE, Assets, data_url, linked_name, template_text
from reportgen.report.document import DataTable, OwnText
from reportgen.report.numbers import Quantity
from reportgen.report.periods import Periods
from reportgen.report.wording import wording_for
from reportgen.report.writers import page_tables
from reportgen.series.measure import Measure
from reportgen.sources.cache import cache_folder
from reportgen.version import VERSION

OWN = "own:"
"""Marks the user's templates in tracebacks."""
SECTION_BLOCKS = '{% extends "layout.html" %}' + "".join(
    f"{{% block {name} %}}{{{{ parts.section('{name}') }}}}{{% endblock %}}" for name in SECTIONS
)
"""Jinja cannot name blocks in a loop, so the template that gives each section its block is written here."""


class Sandbox(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """`usual.values` is the result of that name, and not the dictionary's method."""
        if type(obj) is dict and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


class CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Jinja compiles a template again when its text changes. A cache that cannot be used only costs time."""

    def __init__(self) -> None:
        super().__init__(str(cache_folder() / "templates" / f"{VERSION}-{jinja2.__version__}"))

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


def environment_for(assets: Assets) -> Sandbox:
    return _environment(tuple(assets.items()))


@lru_cache(maxsize=2)
def _environment(files: tuple[tuple[str, bytes], ...]) -> Sandbox:
    assets = dict(files)
    loaders = [jinja2.FileSystemLoader(BUILT_IN), jinja2.DictLoader({"section blocks": SECTION_BLOCKS})]
    environment = Sandbox(
        loader=jinja2.ChoiceLoader([*loaders, jinja2.FunctionLoader(lambda name: _own_template(name, assets))]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        optimized=False,  # Folding constants takes longer than it ever saves.
        auto_reload=False,
        bytecode_cache=None if assets else CompiledTemplates(),  # Nothing of the user's is left in the cache.
    )
    filters = {
        name: _format(name) for name in wording_for(Quantity("", Measure()), Periods(Calendar("day"))).formats
    }
    environment.filters |= filters | {"kind": lambda block: type(block).__name__, "markdown": _markdown}
    environment.globals |= {"_DataTable": DataTable, "_tables": page_tables, "_data_url": data_url}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.tests["found"] = lambda one: not (jinja2.is_undefined(one) or one is None or "skipped" in one)
    return environment


def _format(name: str) -> Callable[..., str]:
    """A filter that formats as the report's sentences do, in its units and calendar."""

    @jinja2.pass_context
    def formatted(context: Context, *arguments: Any, **keywords: Any) -> str:
        for undefined in filter(jinja2.is_undefined, arguments):
            str(undefined)  # Reports the name, and not whatever the formatter would make of it.
        return context["_formats"][name](*arguments, **keywords)

    return formatted


@jinja2.pass_context
def _markdown(context: Context, own: OwnText, table: Callable[..., str]) -> Markup:
    from reportgen.report.writers.markdown import render_markdown

    return render_markdown(own, OWN + own.key, context, table)


def _own_template(name: str, assets: Assets) -> tuple[str, str, None] | None:
    """With the pictures and styles that it links to put into it, so that the page is self-contained."""
    content = assets.get(name, assets.get(linked_name(name)))
    if content is None:
        return None

    def embed(link: Any) -> str:
        linked = assets.get(linked_name(link[2]))
        return link[0] if linked is None else link[1] + data_url(link[2], linked)

    return LINKED_FILE.sub(embed, template_text(content, name)), OWN + PurePosixPath(name).name, None


@contextmanager
def template_errors() -> Iterator[None]:
    """Whatever goes wrong in a line of the user's is theirs to fix. In a built-in template it is our bug."""
    try:
        yield
    except ReportgenError:
        raise
    except Exception as error:
        # Jinja gives the lines of templates, those with a syntax error too, as frames of the traceback.
        stack = traceback.extract_tb(error.__traceback__)
        frames = [frame for frame in stack if not frame.filename.endswith((".py", "parts.html"))]
        if not frames or not frames[-1].filename.startswith(OWN):
            raise
        place = f"{frames[-1].filename.removeprefix(OWN)}, line {frames[-1].lineno}"
        if isinstance(error, jinja2.TemplateSyntaxError):
            raise InputError(f"{place}: {error.message}") from None
        problem = str(error).replace("'dict object' has no attribute", "these results have no")
        hint = "The variables are the keys of results.json."
        raise InputError(f"{place}: {problem} ({type(error).__name__}). {hint}") from None
