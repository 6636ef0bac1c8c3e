"""The base class of the config's blocks, and field types that take what people really type in YAML."""

import re
from calendar import monthrange
from datetime import date, timedelta
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, WithJsonSchema


class Block(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True)


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float | date) else value


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _day_in(value: Any, *, last: bool) -> Any:
    """Read a year or a month as its first or last day."""
    match = re.fullmatch(r"(\d{4})(?:-(\d{1,2}))?", str(value))
    if not match:
        return value
    year, month = int(match[1]), int(match[2] or (12 if last else 1))
    return date(year, month, monthrange(year, month)[1] if last else 1)


DURATION_UNITS = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 31, "year": 366}


def parse_duration(text: str) -> timedelta:
    """Read `10 days` and the like. Months and years are taken at their longest."""
    match = re.fullmatch(rf"(\d{{1,4}}) ?({'|'.join(DURATION_UNITS)})s?", text.strip().lower())
    if not match:
        raise ValueError("write a length of time such as '12 hours', '10 days', '3 weeks' or '2 months'")
    return timedelta(days=int(match[1]) * DURATION_UNITS[match[2]])


def _checked_duration(value: Any) -> str:
    parse_duration(str(value))
    return str(value)


_SCALAR: dict[str, Any] = {"type": ["string", "number", "boolean"]}

Text = Annotated[str, BeforeValidator(_as_text), WithJsonSchema(_SCALAR)]
SCALAR_OR_LIST = WithJsonSchema({"anyOf": [_SCALAR, {"type": "array", "items": _SCALAR}]})
Texts = Annotated[tuple[Text, ...], BeforeValidator(as_list), SCALAR_OR_LIST]
_DAY = WithJsonSchema({"type": ["string", "integer"]})
FirstDay = Annotated[date, BeforeValidator(lambda value: _day_in(value, last=False)), _DAY]
LastDay = Annotated[date, BeforeValidator(lambda value: _day_in(value, last=True)), _DAY]
Duration = Annotated[str, BeforeValidator(_checked_duration)]
