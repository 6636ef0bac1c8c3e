"""The filters and tests that templates may use. `docs/templates.md` lists them."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any

from jinja2 import Undefined, pass_context
from jinja2.runtime import Context

from reportgen.report import numbers, periods
from reportgen.report.assets import data_url
from reportgen.report.grid import download, split_columns


def _of(owner: str, method: str) -> Callable[..., Any]:
    """A formatter that depends on the report's units or calendar."""

    @pass_context
    def formatter(context: Context, *arguments: Any, **keywords: Any) -> Any:
        return getattr(context[owner], method)(*arguments, **keywords)

    return formatter


def _strict(function: Callable[..., Any]) -> Callable[..., Any]:
    """An undefined name is reported as such, and not as whatever the formatter makes of it."""

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        for argument in arguments:
            if isinstance(argument, Undefined):
                argument._fail_with_undefined_error()
        return function(*arguments, **keywords)

    return checked


def _found(finding: Any) -> bool:
    return not isinstance(finding, Undefined) and finding is not None and "skipped" not in finding


def _first_upper(text: str) -> str:
    return text[:1].upper() + text[1:]


def _column_words(column: str) -> str:
    """`sampling_method` as `sampling method`."""
    return column.removeprefix("sample_").replace("_", " ")


def _file_stem(caption: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", caption.lower())[:5]) or "table"


FILTERS: dict[str, Callable[..., Any]] = {
    "number": numbers.number,
    "fixed": numbers.fixed,
    "percent": numbers.percent,
    "share": numbers.share,
    "p_value": numbers.p_value,
    "p": numbers.p_clause,
    "counted": numbers.counted,
    "listing": numbers.listing,
    "day": periods.day,
    "weekday": periods.weekday,
    "first_upper": _first_upper,
    "column_words": _column_words,
    "file_stem": _file_stem,
    "since": _of("periods", "since"),
    "value": _of("units", "value"),
    "amount": _of("units", "amount"),
    "change": _of("units", "change"),
    "period": _of("periods", "name"),
    "during": _of("periods", "during"),
    "short": _of("periods", "short"),
    "periods": _of("periods", "count"),
    "season": _of("periods", "season"),
    "slot": _of("periods", "slot"),
    "split_columns": split_columns,
    "download": download,
    "svg_url": lambda svg: data_url("chart.svg", str(svg).encode()),
}
FILTERS = {name: _strict(function) for name, function in FILTERS.items()}
TESTS: dict[str, Callable[..., bool]] = {"found": _found}
