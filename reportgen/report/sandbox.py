"""The Jinja environment: sandboxed, escaping, strict about undefined names, and reading no file of the user's."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

from jinja2 import (
    BytecodeCache,
    ChoiceLoader,
    FileSystemLoader,
    FunctionLoader,
    StrictUndefined,
    TemplateSyntaxError,
)
from jinja2.bccache import Bucket
from jinja2.sandbox import ImmutableSandboxedEnvironment

from reportgen.errors import InputError, ReportgenError
from reportgen.report.assets import BUILT_IN, LINKED_FILE, Assets, data_url, linked_name, template_text
from reportgen.report.filters import FILTERS, TESTS

OWN = "own:"
"""Marks the user's templates in tracebacks."""


class Sandbox(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """`usual.values` is the result of that name, and not the dictionary's method."""
        if type(obj) is dict and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


class _Compiled(BytecodeCache):
    """The built-in templates are compiled once in a process, whatever a config adds to them."""

    def __init__(self) -> None:
        self._code: dict[tuple[str, str], Any] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key, bucket.checksum] = bucket.code


_compiled = _Compiled()


def environment_for(assets: Assets) -> Sandbox:
    return _environment(tuple(assets.items()))


@lru_cache(maxsize=2)
def _environment(files: tuple[tuple[str, bytes], ...]) -> Sandbox:
    assets = dict(files)
    environment = Sandbox(
        loader=ChoiceLoader(
            [FileSystemLoader(BUILT_IN), FunctionLoader(lambda name: _own_template(name, assets))]
        ),
        autoescape=True,
        undefined=StrictUndefined,
        optimized=False,  # Folding constants takes longer than it ever saves.
        auto_reload=False,
        bytecode_cache=_compiled,
    )
    environment.filters |= FILTERS
    environment.tests |= TESTS
    return environment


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
    except TemplateSyntaxError as error:
        if not (error.filename or "").startswith(OWN):
            raise
        raise InputError(
            f"{str(error.filename).removeprefix(OWN)}, line {error.lineno}: {error.message}"
        ) from None
    except Exception as error:
        frames = [
            frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.endswith(".py")
        ]
        if not frames or not frames[-1].filename.startswith(OWN):
            raise
        problem = str(error).replace("'dict object' has no attribute", "these results have no")
        raise InputError(
            f"{frames[-1].filename.removeprefix(OWN)}, line {frames[-1].lineno}: {problem} "
            f"({type(error).__name__}). The variables are the keys of results.json."
        ) from None
