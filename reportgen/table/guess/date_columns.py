"""Find the column or columns that date the rows."""

import re
from itertools import takewhile

import numpy as np

from reportgen.calendars import DAY
from reportgen.errors import InputError
from reportgen.questions import Answer, Question, setting
from reportgen.table.cells import is_missing
from reportgen.table.columns import Column, Rows, combine, count_distinct
from reportgen.table.dates import EVEN, Glance, glance, without_affixes
from reportgen.table.guess.date_choice import is_heaped, one_a_day, period_among_stamps, sounder_weeks
from reportgen.table.guess.date_parts import (
    SHIFTED_YEARS,
    TEMPLATES,
    as_dates,
    holds_years,
    is_unnamed,
    lacks_its_year,
    names_months,
    part_after_year,
    part_by_counting,
    part_in_any_language,
    part_of,
    sample,
    whole_numbers,
)
from reportgen.table.guess.joined_dates import join_date
from reportgen.table.guess.season_years import SEASON
from reportgen.table.guess.shape import is_stamp
from reportgen.table.guess.slots import slot_column
from reportgen.table.guess.vocabulary import STARTING, is_identifier, is_quantity, mentions, words
from reportgen.table.source import Source
from reportgen.table.spacing import distinct, evenness
from reportgen.table.spellings import SERIALS

_END = frozenset({"end", "ending", "to"})
_FINENESS = {"day": 3, "doy": 3, "week": 2}
"""Of a date in parts, on the scale of `Glance.fineness`. Months and quarters give 1."""
_RANGES = {"month": (1, 13), "day": (1, 31), "hour": (0, 24), "minute": (0, 59)}
_OTHER_RANGES = {"quarter": (1, 4), "week": (1, 53), "doy": (1, 366)}
LONGEST_SEASON = 40
"""In weeks."""
MOST_A_YEAR = 4


def guess_date(source: Source, key: str = "series.date") -> tuple[str, ...]:
    """The finest date that the table holds."""
    if source.reshaped:
        return ("date",)
    rows = source.preview
    columns = sorted(rows.columns.values(), key=lambda column: (len(column.name), column.name.lower()))
    parts = {part: column.name for column in columns[::-1] if (part := part_of(column))}
    if "year" in parts and (days := [one.name for one in columns if lacks_its_year(one, rows[parts["year"]])]):
        return parts["year"], days[0]
    split = max(_named_parts(rows, parts), _adjacent_parts(rows), key=_rank)
    whole = {column.name: seen for column in columns if (seen := as_dates(column))}
    # The day of an export, repeated on each row, dates nothing.
    varying = {name: seen for name, seen in whole.items() if len(sample(rows[name])) > 1}
    varying = {name: seen for name, seen in varying.items() if not is_stamp(rows[name])} or varying
    whole = _plainest(varying if varying or split else whole, rows, split)
    finest = max((seen.fineness for seen in whole.values()), default=-1)
    if finest < 1 and not split and any(holds_years(one) and 2 * len(one.texts) < len(rows) for one in columns):
        parts = {part: column.name for column in columns[::-1] if (part := part_in_any_language(column))}
        years = next(one.name for one in columns if holds_years(one) and 2 * len(one.texts) < len(rows))
        split = _named_parts(rows, {"year": years} | parts)
    if split and finest < _rank(split)[0]:
        _refuse_shifted_years(split["year"], mentions(split["year"], SHIFTED_YEARS), key)
        if "week" in split:
            _refuse_weeks_of_a_season(rows[split["year"]], rows[split["week"]], key)
        names = list(split.values())
        slot = split.keys() == {"year", "month", "day"} and slot_column(rows, join_date(rows, tuple(names))[0])
        return (*names, slot) if slot else tuple(names)
    names = [name for name, seen in whole.items() if seen.fineness == finest]
    name = _one_date(rows, names or _unnamed_dates(columns, source, key), parts, source.title, key)
    yearly = glance(without_affixes(sample(rows[name])), name).fineness == 0
    within = parts.get("week") or parts.get("month") if yearly else None
    if within and any(map(SEASON.fullmatch, rows[name].texts)):
        return name, within
    _refuse_shifted_years(name, bool(within), key)
    if not yearly and "year" in parts and _goes_by_year(rows, rows[parts["year"]], rows[name], key):
        return (parts["year"],)
    return _with_clock(rows, sounder_weeks(rows, rows[name]) or name, parts)


def _goes_by_year(rows: Rows, year: Column, date: Column, key: str) -> bool:
    """With one row a year, as for floods, the day is a detail. Where year and day disagree, one is wrong."""
    examples = combine([year.codes], len(rows))[1]
    times = glance([date.at(row) for row in examples], date.name).times
    apart = abs(times.astype("datetime64[Y]").astype(float) + 1970 - whole_numbers(year)[examples])[
        ~np.isnat(times)
    ]
    same_digits = np.mean(abs(apart - apart.round(-2)) <= 1) > 0.8 if len(apart) else False
    if len(words(year.name)) == 1 and same_digits and 2 <= np.sum(apart >= 90) < len(apart):
        raise Question(
            f"In some rows {date.name!r} is a century away from {year.name!r}, as after saving two-digit years.",
            [Answer("go by the year", {key: year.name}), Answer("the dates are right", {key: date.name})],
        )
    return 8 <= len(year.texts) == len(date.texts) and (apart <= 1).all() and evenness(times) < EVEN


def _rank(split: dict[str, str]) -> tuple[int, int]:
    return max((_FINENESS.get(part, 1) for part in split), default=0), len(split)


def _named_parts(rows: Rows, parts: dict[str, str]) -> dict[str, str]:
    if "year" in parts and not {"month", "week", "doy"} & parts.keys():
        names = list(rows.columns)
        beside = names[max(names.index(parts["year"]) - 1, 0) :][:3]
        months = [
            name for name in beside if 6 <= len(rows[name].texts) <= 20 and names_months(rows[name].texts, True)
        ]
        parts = parts | dict.fromkeys(["month"] * len(months), next(iter(months), ""))
        counted = {
            part: name
            for name in beside
            if (part := part_by_counting(rows[parts["year"]], rows[name], "day" in parts))
        }
        parts = counted | parts
    key = next((key for key in TEMPLATES if "date" not in key and parts.keys() >= set(key)), ())
    return {part: parts[part] for part in key}


def _adjacent_parts(rows: Rows) -> dict[str, str]:
    """A year and the columns after it, whose names are absent or terse, if they count up as a calendar does."""
    columns = list(rows.columns.values())
    for at, years in enumerate(columns[:-1]):
        if holds_years(years):
            terse = list(takewhile(_is_terse, columns[at + 1 : at + 5]))
            if terse and (_is_terse(years) or part_of(years) == "year") and (found := _counting(years, terse)):
                return found
    return {}


def _is_terse(column: Column) -> bool:
    name = re.sub(r" \(column \d+\)", "", column.name)
    return is_unnamed(column) or bool(re.fullmatch(r"(?i)y[yr]*|m[mnoi]?|mon|min|d[day]?|h[hr]?|wk?|q", name))


def _counting(years: Column, others: list[Column]) -> dict[str, str]:
    first = part_after_year(years, others[0])
    ranges = _RANGES if first == "month" else {first: _OTHER_RANGES[first]}
    moment = whole_numbers(years)
    dated = ~np.isnan(moment)
    moment, passed, found = moment[dated], {"year": years.name}, {}
    for (part, (low, high)), column in zip(ranges.items(), others, strict=False):
        numbers = whole_numbers(column)[dated]
        finer = moment * 400 + numbers
        steps = np.sign(np.diff(finer))
        # A value that happens to lie in this range is seldom in order, and tells no rows apart.
        if not ((low <= numbers) & (numbers <= high)).all() or abs(steps.sum()) < 0.8 * np.count_nonzero(steps):
            break
        passed[part] = column.name
        if len(np.unique(finer)) > len(np.unique(moment)):
            found = dict(passed)
        moment = finer
    return found


def _plainest(whole: dict[str, Glance], rows: Rows, split: dict[str, str]) -> dict[str, Glance]:
    """A number that could be a serial or a decimal year gives way to dates that are written out."""
    plain = {name: seen for name, seen in whole.items() if seen.format not in (*SERIALS, "decimal-year")}
    if split:
        stated = whole_numbers(rows[split["year"]])
        years = {name: seen.times.astype("datetime64[Y]").astype(int) + 1970 for name, seen in whole.items()}
        serials = (name for name, seen in whole.items() if seen.format in SERIALS)
        return plain | {name: whole[name] for name in serials if np.isin(years[name], stated).mean() > 0.95}
    return plain if any(seen.fineness for seen in plain.values()) else whole


def _refuse_shifted_years(name: str, shifted: bool, key: str) -> None:
    if shifted:
        raise InputError(
            f"{name!r} may hold years that do not begin in January, so its months or weeks cannot be dated. "
            f"Add a column with the calendar year or the date, and name the columns to use with --set {key}=[…]"
        )


def _refuse_weeks_of_a_season(year: Column, week: Column, key: str) -> None:
    """Weeks that start from 1 and stop long before December, year after year, may count from any day."""
    years, weeks = whole_numbers(year), whole_numbers(week)
    begun = np.unique(years[(weeks == 1) & ~np.isnan(years)])
    if len(begun) > 1 and (last := np.nanmax(weeks)) <= LONGEST_SEASON:
        raise Question(
            f"Each year, {week.name!r} runs from 1 to no more than {last:.0f}.",
            [
                Answer("they count from the start of a season, so only the year dates a row", {key: year.name}),
                Answer("they count from January", {key: [year.name, week.name]}),
            ],
        )


def _unnamed_dates(columns: list[Column], source: Source, key: str) -> list[str]:
    """Numbers such as 2020 are dates without a name that says so only if they are evenly spaced."""
    readings = {
        one.name: glance(one.texts[:400] if is_identifier(one.name) else without_affixes(one.texts[:400]))
        for one in columns
        if sample(one) and not is_quantity(one.name)
    }
    even = {
        name: seen
        for name, seen in readings.items()
        if 2 * seen.found > len(seen.times) and evenness(seen.times) >= EVEN
    }
    if plain := [name for name, seen in even.items() if seen.format not in SERIALS]:
        return plain
    serials = {name: distinct(seen.times) for name, seen in even.items() if not is_identifier(name)}
    # Numbers that go up by one may just as well count the rows.
    counting = np.array([1, DAY], "timedelta64[s]")
    if spaced := [name for name, times in serials.items() if np.isin(np.diff(times), counting).mean() < 0.5]:
        return spaced
    if serials:
        answers = (
            Answer(f"{name!r} holds the dates {times[0].item():%Y-%m-%d} and on", {key: name})
            for name, times in serials.items()
        )
        raise Question(f"{source.title} has no dates, unless they are written as numbers.", answers)
    raise InputError(
        f"No column of {source.title} looks like dates. Its columns: {', '.join(source.names[:60])}. "
        f"Name the column, and its spelling if that is unusual: --set {key}=COLUMN "
        + setting(f"{key}_format", "%d/%m/%Y")
    )


def _with_clock(rows: Rows, name: str, parts: dict[str, str]) -> tuple[str, ...]:
    clock = parts.get("clock") or parts.get("hour")
    clock = clock or slot_column(rows, rows[name])
    if not clock or len(sample(rows[clock])) < 2:
        return (name,)
    if (rows[clock].test(is_missing) & ~rows[name].test(is_missing)).mean() >= 0.01:
        return (name,)
    seen = glance(sample(rows[name]))
    timed = (seen.times != seen.times.astype("datetime64[D]"))[~np.isnat(seen.times)].any()
    if timed or seen.fineness < 3 or len(rows[name].texts) >= len(rows) / 1.5:
        return (name,)
    return (name, clock, parts["minute"]) if "minute" in parts and "clock" not in parts else (name, clock)


def _one_date(rows: Rows, names: list[str], parts: dict[str, str], title: str, key: str) -> str:
    # A column of remarks may hold a date now and then.
    filled = {name: rows[name].test(lambda text: any(map(str.isdigit, text))).sum() for name in names}
    names = [name for name in names if 10 * filled[name] >= max(filled.values())]
    if len(names) == 1:
        return names[0]
    plain = [name for name in names if words(name) in (("date",), ("datetime",), ("timestamp",))]
    if not all(is_heaped(rows[name]) for name in names):
        plain = [name for name in plain if not is_heaped(rows[name])]
    starts = [name for name in names if mentions(name, STARTING)]
    ends = [name for name in names if mentions(name, _END)]
    # A week's first and last day pair off one to one, and date the same period.
    together = count_distinct((rows[name].codes for name in names), len(rows))
    paired = together == len(rows[names[0]].texts)
    if starts and ends and (paired or (len(names) == 2 and _rest(starts[0]) == _rest(ends[0]))):
        return one_a_day(rows, starts[0], names)
    if len(plain) == 1 or any(len(rows[name].texts) == together for name in plain):
        return max(plain, key=lambda name: len(rows[name].texts))
    # A change of the clocks repeats an hour in one column, or skips it.
    if together <= 1.01 * len(rows[names[0]].texts) + 1 and (first := _first_of_one_period(rows, names)):
        return one_a_day(rows, first, names)
    if period := period_among_stamps(rows, names):
        return period
    order = list(rows.columns)
    likeliest = sorted(names, key=lambda name: (round(rows[name].test(is_missing).mean(), 1), order.index(name)))
    dates = [_with_clock(rows, name, parts) for name in likeliest]
    answers = [Answer("", {key: date if len(date) > 1 else date[0]}) for date in dates]
    # The days of a yearly event, such as a lake's freezing and thaw, are details of its year.
    if (year := parts.get("year")) and len(rows) < MOST_A_YEAR * len(rows[year].texts):
        answers.append(Answer("go by the year", {key: year}))
    raise Question(f"{title} has {len(names)} columns of dates.", answers)


def _rest(name: str) -> set[str]:
    return set(words(name)) - STARTING - _END


def _first_of_one_period(rows: Rows, names: list[str]) -> str | None:
    """The earliest of some columns, if they spell the same times or each period ends as the next begins."""
    examples = np.sort(combine((rows[name].codes for name in names), len(rows))[1])[:400]
    times = np.array([glance([rows[name].at(row) for row in examples], name).times for name in names])
    times = times[:, ~np.isnat(times).any(0)]
    times = times[:, np.argsort(times[0])]
    if times.shape[1] < 3:
        return None
    first = int(times[:, 0].argmin())
    between = times[first, 1:] - times.max(0)[:-1]
    tiled = np.mean((between == np.timedelta64(0)) | (between == np.timedelta64(1, "D"))) > 0.9
    return names[first] if tiled or (times == times[0]).all() else None
