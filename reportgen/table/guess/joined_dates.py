"""Make one column of dates from the columns that hold their parts."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from reportgen.errors import InputError
from reportgen.table.cells import is_missing
from reportgen.table.columns import Column, Rows, combine
from reportgen.table.guess.date_parts import (
    TEMPLATES,
    bare_part,
    holds_years,
    is_unnamed,
    lacks_its_year,
    part_after_year,
    part_by_counting,
    part_in_any_language,
    whole_numbers,
)
from reportgen.table.guess.season_years import SEASON, calendar_years, places_in_year
from reportgen.table.guess.slots import may_number_slots, slots_a_day, with_times

_UNKNOWN_WEEK = re.compile(r"\d{4}-?W99")
"""Eurostat's code for events whose week is not known."""
_DAYS_TO_1904 = 1462


def join_date(rows: Rows, names: tuple[str, ...]) -> tuple[Column, str | None]:
    """The date as one column of text, and its format where only the columns' names can tell it."""
    columns = [_from_1900(rows, rows[name]) if rows.from_1904 else rows[name] for name in names]
    if len(columns) == 1:
        return _without_unknown_weeks(columns[0]), None
    if len(columns) in (2, 4) and may_number_slots(columns[-1]):
        day = join_date(rows, names[:-1])[0]
        if slots := slots_a_day(day, columns[-1]):
            return with_times(" + ".join(names), day, columns[-1], slots), None
    found = [part_in_any_language(column) for column in columns]
    if found == ["year", None] or (found == [None, None] and holds_years(columns[0])):
        found[1] = (
            part_after_year(*columns) if is_unnamed(columns[1]) else part_by_counting(columns[0], columns[1])
        )
    usual = ("date", "clock") if {"clock", "hour"} & {*found} and len(found) == 2 else ("year", "month", "day")
    spare = iter([part for part in (*usual, "hour", "minute") if part not in found])
    parts = dict(zip((part or next(spare, "") for part in found), columns, strict=True))
    if len(parts) < len(columns) or not any(parts.keys() == set(key) for key in TEMPLATES):
        raise InputError(
            f"series.date: the columns {', '.join(names)} do not make a date. "
            "Give a year with a quarter, a month, a week or a day of the year; a year, a month and a day; "
            "or a date and a time."
        )
    if "year" in parts:
        parts["year"] = _year_filled_down(rows, parts)
    if parts.keys() == {"year", "month"} and lacks_its_year(parts["month"], parts["year"]):
        texts = [re.sub(r"^(\d+)\W+(\w+)\W*$", r"\2 \1", text) for text in parts["month"].texts]
        parts["month"] = Column.of(parts["month"].name, parts["month"].codes, texts)
    within = next((parts[part] for part in ("month", "week", "quarter") if part in parts), None)
    if within and any(map(SEASON.fullmatch, parts["year"].texts)):
        parts["year"] = calendar_years(parts["year"], within, rows.files[0].name)
    elif "week" in parts:
        parts["year"] = _years_of_weeks(parts["year"], parts["week"])
    return join_parts(" + ".join(names), parts), "%Y %j" if "doy" in parts else None


def join_parts(name: str, parts: Mapping[str, Column]) -> Column:
    template = next(text for key, text in TEMPLATES.items() if parts.keys() == set(key))
    codes, examples = combine((column.codes for column in parts.values()), len(next(iter(parts.values())).codes))
    cleaned = {part: [bare_part(part, text) for text in column.texts] for part, column in parts.items()}
    texts = []
    for row in examples:
        cells = {part: cleaned[part][column.codes[row]] for part, column in parts.items()}
        known = [cell for cell in cells.values() if not is_missing(cell)]
        # A total's label, or a note in the first column, stays whole so that it is known for one.
        worded = [cell for cell in known if "total" in cell.lower() or (len(known) == 1 and " " in cell)]
        texts.append(worded[0] if worded else template.format(**cells) if len(known) == len(cells) else "")
    return Column.of(name, codes, texts)


def _year_filled_down(rows: Rows, parts: Mapping[str, Column]) -> Column:
    """A year that is written once holds for the rows below it, as long as their months or weeks run one way."""
    year, finer = parts["year"], next(parts[part] for part in ("month", "week", "quarter", "doy") if part in parts)
    written = year.test(bool)
    if written.all():
        return year
    place = places_in_year(finer.texts)[finer.codes]
    order = np.lexsort((rows.number, rows.file))
    order = order[~np.isnan(place[order])]
    steps = np.diff(place[order])[~written[order[1:]]]
    above = order[np.maximum.accumulate(np.where(written[order], np.arange(len(order)), 0))]
    if (
        2 * len(steps) < len(order)
        or steps.min(initial=0) < 0 < steps.max()
        or (rows.file[above] != rows.file[order]).any()
    ):
        return year
    codes = year.codes.copy()
    codes[order] = year.codes[above]
    return replace(year, codes=codes)


def _years_of_weeks(year: Column, week: Column) -> Column:
    """An export may pair a day's calendar year with its ISO week: `2020 52`, `2021 53`, `2021 1`."""
    years, weeks = whole_numbers(year), whole_numbers(week)
    fresh = np.r_[True, (years[1:] != years[:-1]) | (weeks[1:] != weeks[:-1])]
    years, weeks = years[fresh], weeks[fresh]
    turning = (weeks[:-2] >= 51) & (weeks[2:] <= 2) & (years[2:] == years[:-2] + 1)
    late = turning & (weeks[1:-1] >= 52) & (years[1:-1] == years[2:])
    early = turning & (weeks[1:-1] == 1) & (years[1:-1] == years[:-2])
    if not (late | early).any():
        return year
    shift = np.r_[1, 1 - late + early, 1][np.cumsum(fresh) - 1]
    texts = [str(int(text) + step) if text.isdecimal() else text for step in (-1, 0, 1) for text in year.texts]
    return Column.of(year.name, year.codes + len(year.texts) * shift, texts)


def _without_unknown_weeks(column: Column) -> Column:
    if not any(text.endswith("W99") for text in column.texts):
        return column
    return Column.of(
        column.name, column.codes, ["" if _UNKNOWN_WEEK.fullmatch(text) else text for text in column.texts]
    )


def _from_1900(rows: Rows, column: Column) -> Column:
    """Bare serials from a workbook in the 1904 system, counted as all others are."""
    moved = [
        re.sub(r"^\d{5}(?=$|\.)", lambda days: str(int(days[0]) + _DAYS_TO_1904), text) for text in column.texts
    ]
    codes = column.codes + len(moved) * np.isin(rows.file, rows.from_1904)
    used, codes = np.unique(codes, return_inverse=True)
    both = column.texts + moved
    return Column.of(column.name, codes, [both[code] for code in used])
