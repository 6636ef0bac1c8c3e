"""Find the column or columns that date the rows, and join a date that is split over several."""

import re

import numpy as np

from reportgen.arrays import Times
from reportgen.errors import InputError
from reportgen.questions import setting
from reportgen.table import spellings
from reportgen.table.cells import is_missing
from reportgen.table.columns import Column, Rows, combine, count_distinct
from reportgen.table.dates import EVEN, best_readings, split_clock
from reportgen.table.guess.vocabulary import DATE, date_part, is_quantity, mentions, words
from reportgen.table.numbers import split_number, to_float
from reportgen.table.source import Source
from reportgen.table.spacing import evenness

_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?", re.IGNORECASE)
_NUMBER = re.compile(r"-?[\d]*[.,]?\d*")
SHIFTED_YEARS = frozenset({"fiscal", "financial", "academic", "school", "water"})
_TEMPLATES = {
    ("year", "month", "day", "hour", "minute"): "{year} {month} {day} {hour}:{minute:0>2}",
    ("year", "month", "day", "hour"): "{year} {month} {day} {hour}:00",
    ("year", "month", "day", "clock"): "{year} {month} {day} {clock}",
    ("year", "month", "day"): "{year} {month} {day}",
    ("year", "doy"): "{year} {doy}",
    ("year", "week"): "{year} W{week}",
    ("year", "month"): "{year} {month}",
    ("year", "quarter"): "{year} Q{quarter}",
    ("date", "clock"): "{date} {clock}",
    ("date", "hour"): "{date} {hour}:00",
}


def _filled(column: Column, most: int = 60) -> list[str]:
    """Distinct texts with a digit, spread over the column."""
    texts = column.texts[:: max(1, len(column.texts) // most)]
    return [text for text in texts if any(map(str.isdigit, text))]


def _part(column: Column) -> str | None:
    texts = _filled(column)
    if texts and 2 * sum(bool(_CLOCK.fullmatch(text)) for text in texts) > len(texts):
        return "clock"
    part = date_part(column.name)
    digits = [sum(map(str.isdigit, _bare_part(part, text))) for text in texts] or [0]
    fits = np.median(digits) <= {"year": 4, "doy": 3}.get(part or "", 2)
    return part if fits and (texts or part == "month") else None


def join_date(rows: Rows, names: tuple[str, ...]) -> tuple[Column, str | None]:
    """The date as one column of text, and its format where only the columns' names can tell it."""
    columns = [rows[name] for name in names]
    if len(columns) == 1:
        return columns[0], None
    parts = [_part(column) for column in columns]
    usual = ("date", "clock") if {"clock", "hour"} & {*parts} and len(parts) == 2 else ("year", "month", "day")
    spare = iter([part for part in (*usual, "hour", "minute") if part not in parts])
    parts = [part or next(spare, "") for part in parts]
    template = next((text for key, text in _TEMPLATES.items() if sorted(key) == sorted(map(str, parts))), None)
    if template is None:
        raise InputError(
            f"series.date: the columns {', '.join(names)} do not make a date. "
            "Give a year with a quarter, a month, a week or a day of the year; a year, a month and a day; "
            "or a date and a time."
        )
    codes, examples = combine((column.codes for column in columns), len(rows))
    texts = []
    for row in examples:
        cells = {str(part): _bare_part(part, column.at(row)) for part, column in zip(parts, columns, strict=True)}
        known = [cell for cell in cells.values() if not is_missing(cell)]
        worded = [cell for cell in known if "total" in cell.lower()]
        texts.append(worded[0] if worded else template.format(**cells) if len(known) == len(cells) else "")
    return Column.of(" + ".join(names), codes, texts), "%Y %j" if "doy" in parts else None


def _bare_part(part: str | None, text: str) -> str:
    if part in ("week", "quarter"):
        text = re.sub(r"^[A-Za-z ]+(?=\d)", "", text)
    number = None if part in ("date", "clock") else split_number(text)
    value = to_float(*number[:2], ".") if number else np.nan
    return str(int(value)) if abs(value) < 1e9 and value.is_integer() else text


def _as_times(column: Column) -> Times | None:
    """Some of a column's times, if it is a column of dates."""
    texts = _filled(column)
    if not texts or 2 * len(texts) < len(column.texts[:: max(1, len(column.texts) // 60)]) - 4:
        return None
    numeric = 2 * sum(bool(_NUMBER.fullmatch(text)) for text in texts) > len(texts)
    if numeric and (is_quantity(column.name) or not mentions(column.name, DATE)):
        return None
    return _best_times(texts)


def _best_times(texts: list[str]) -> Times | None:
    days = split_clock(texts).days
    times = spellings.read_iso(days)
    if 2 * np.isnat(times).sum() > len(days):
        times = np.where(np.isnat(times), next(iter(best_readings(days).values()), times), times)
    return times if 2 * np.isnat(times).sum() <= len(days) else None


def _fineness(column: Column) -> int:
    """Whether a column of dates names days (3), weeks, months or quarters (1 to 2), or years (0)."""
    days = split_clock(_filled(column, 12)).days
    if not np.isnat(spellings.read_iso(days)).all():
        return 3
    grains = {spellings.grain(spelling) for spelling in best_readings(days)}
    return min(({None: 3, "year": 0, "month": 1, "quarter": 1}.get(grain, 2) for grain in grains), default=0)


def guess_date(source: Source, key: str = "series.date") -> tuple[str, ...]:
    """The finest date that the table holds."""
    rows = source.preview
    columns = sorted(rows.columns.values(), key=lambda column: (len(column.name), column.name.lower()))
    parts = {part: column.name for column in columns[::-1] if (part := _part(column))}
    whole = [column for column in columns if _as_times(column) is not None]
    split = next((key for key in _TEMPLATES if "date" not in key and parts.keys() >= set(key)), None)
    # The day of an export, repeated on each row, dates nothing.
    varying = [column for column in whole if len(_filled(column)) > 1]
    whole = varying if varying or split else whole
    fineness = {column.name: _fineness(column) for column in whole} if len(whole) > 1 or split else {}
    finest = max(fineness.values(), default=0)
    if split and finest < (3 if "day" in split or "doy" in split else 2 if "week" in split else 1):
        _refuse_shifted_years(parts["year"], mentions(parts["year"], SHIFTED_YEARS), key)
        return tuple(parts[part] for part in split)
    whole = [column for column in whole if fineness.get(column.name, 0) == finest] or _unnamed_dates(columns)
    if not whole:
        raise InputError(
            f"No column of {source.title} looks like dates. Its columns: {', '.join(source.names[:60])}. "
            f"Name the column, and its spelling if that is unusual: --set {key}=COLUMN "
            + setting(f"{key}_format", "%d/%m/%Y")
        )
    date = _one_date(whole, source.title, key)
    _refuse_shifted_years(date.name, bool({"week", "month"} & parts.keys()) and _fineness(date) == 0, key)
    clock = parts.get("clock") or parts.get("hour")
    repeats = len(date.texts) < len(rows) / 1.5 and not any(":" in text for text in _filled(date))
    timed = clock and repeats and len(_filled(rows[clock])) > 1 and rows[clock].test(is_missing).mean() < 0.01
    return (date.name, clock) if clock and timed and _fineness(date) == 3 else (date.name,)


def _refuse_shifted_years(name: str, shifted: bool, key: str) -> None:
    if shifted:
        raise InputError(
            f"{name!r} may hold years that do not begin in January, so its months or weeks cannot be dated. "
            f"Add a column with the calendar year or the date, and name the columns to use with --set {key}=[…]"
        )


def _unnamed_dates(columns: list[Column]) -> list[Column]:
    """Numbers such as 2020 or 43831 are dates without a name that says so only if they are evenly spaced."""
    readings = ((column, _best_times(_filled(column, 400))) for column in columns if _filled(column))
    return [
        column
        for column, times in readings
        if times is not None and not is_quantity(column.name) and evenness(times) >= EVEN
    ]


def _one_date(columns: list[Column], title: str, key: str) -> Column:
    if len(columns) == 1:
        return columns[0]
    plain = [column for column in columns if words(column.name) in (("date",), ("datetime",), ("timestamp",))]
    starts = [column for column in columns if mentions(column.name, frozenset({"start", "from", "begin"}))]
    rows = len(columns[0].codes)
    # A week's first and last day pair off one to one, and date the same period.
    paired = count_distinct((column.codes for column in columns), rows) == len(columns[0].texts)
    ends = any(mentions(column.name, frozenset({"end", "ending", "to"})) for column in columns)
    if paired and ends and starts:
        return starts[0]
    if len(plain) == 1 or (plain and paired):
        return max(plain, key=lambda column: len(column.texts))
    options = "\n".join(f"  {setting(key, column.name)}" for column in columns)
    raise InputError(f"{title} has {len(columns)} columns of dates. Choose one:\n{options}")
