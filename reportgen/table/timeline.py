"""Date the rows, and set aside those that are not readings: blank rows, totals, notes and repeated headers."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reportgen.arrays import Bools, Ints, Times, true_runs
from reportgen.calendars import DAY
from reportgen.config.series import SeriesConfig
from reportgen.errors import InputError
from reportgen.questions import Answer, Question, setting
from reportgen.table.cells import DATE_WORD, fold, is_missing, is_words
from reportgen.table.columns import Column, Rows
from reportgen.table.dates import Dates, read_dates
from reportgen.table.guess.footers import sum_the_rest
from reportgen.table.ledger import Ledger
from reportgen.table.numbers import split_number
from reportgen.table.spacing import distinct
from reportgen.table.spellings import WEEK_SYSTEMS, last_days_of_weeks_53

_NOT_A_MOMENT = re.compile(r"[^\w]*|0000-00-00.*")
TOTAL = re.compile(
    r"(?i)\W*(grand |sub-? ?|overall )?(totals?|totale?|sum|summe|gesamt|average|mean|all)\b.*|.*\btotals?\W*"
)
YEAR, MOST_SLIPS = 365 * DAY, 12
MANY_UNDATED = 0.2
"""Undated values, as a share of the dated rows, from which the run asks what they mean."""


def refuse_half_dates(rows: Rows, names: tuple[str, ...], date: Column) -> None:
    """Half a date cannot be mended by taking the whole date from the row above."""
    blank = np.array([~rows[name].test(bool) for name in names])
    half = blank.any(0) & ~blank.all(0) & ~date.test(bool)
    if half.sum() >= max(3, MANY_UNDATED * len(rows)):
        name = names[int(blank[:, half].sum(1).argmax())]
        raise InputError(
            f"{half.sum():,} rows have part of a date but no {name!r}. "
            f"The first is {rows.place(np.argmax(half))}. Fill it in on every row."
        )


def settle_undated(rows: Rows, date: Column, dates: Dates, value: str | None, undated: str | None) -> Dates:
    """People often write a date once, on the first of its rows. Leaving out the rest would shrink every total."""
    dated = ~np.isnat(dates.times)
    if undated == "drop" or dated.all() or not dated.any() or not value:
        return dates
    waiting = date.test(lambda text: not text)
    waiting &= np.isin(rows[value].codes, _codes(rows[value], waiting, split_number))
    for column in rows.columns.values():
        waiting &= ~np.isin(column.codes, _codes(column, waiting, TOTAL.fullmatch))
    if undated == "above":
        order = np.lexsort((rows.number, rows.file))
        above = np.empty_like(order)
        above[order] = order[np.maximum.accumulate(np.where(dated[order], np.arange(len(rows)), 0))]
        source = np.where(waiting & (rows.file[above] == rows.file), above, np.arange(len(rows)))
        return dates.take(source)
    if waiting.sum() >= max(3, MANY_UNDATED * dated.sum()):
        raise Question(
            f"{waiting.sum():,} rows have a value but no {date.name!r}. "
            f"The first is {rows.place(np.argmax(waiting))}.",
            [
                Answer("each belongs to the date above it", {"series.undated": "above"}),
                Answer("leave them out", {"series.undated": "drop"}),
                # A block of them, such as yearly figures below the weekly ones, belongs to no date above.
            ][:: 1 if len(true_runs(waiting)) > 2 else -1],
        )
    return dates


def settle_weeks_53(rows: Rows, date: Column, dates: Dates, value: str | None, guessed: bool) -> Dates:
    """Date a week 53 that its year lacks, where the table has one year after year. A lone one may be a slip."""
    if dates.format not in WEEK_SYSTEMS or not np.isnat(dates.times).any():
        return dates
    last_days = last_days_of_weeks_53(date.texts)[date.codes]
    odd = np.isnat(dates.times) & ~np.isnat(last_days)
    filled = odd & ~rows[value].test(_is_padding) if value else odd
    if len(np.unique(last_days[odd])) < 3 or not filled.any():
        return dates
    # Beside the calendar year, ISO week 53 also holds the first days of the next January.
    new_years = last_days.astype("datetime64[Y]").astype(last_days.dtype)
    if dates.format == "iso-week" and all(
        day.isocalendar().week == 53 for day in np.unique(new_years[filled]).tolist()
    ):
        return replace(dates, times=np.where(filled, new_years, dates.times))
    return read_dates(date, "week52", None) if guessed and len(np.unique(last_days[filled])) > 1 else dates


def _is_padding(text: str) -> bool:
    return is_missing(text) or text == "0"


def _codes(column: Column, rows: Bools, test: Callable[[str], object]) -> list[int]:
    """The codes of the texts in these rows that pass the test."""
    return [code for code in np.unique(column.codes[rows]) if test(column.texts[code])]


def drop_undated(
    rows: Rows, date: Column, dates: Dates, value: str | None, others: list[str], ledger: Ledger
) -> Bools:
    """Drop the rows that have no date. Gives those whose date is written but cannot be read."""
    undated = np.isnat(dates.times)
    if not undated.any():
        return undated

    def holds(column: Column, test: Callable[[str], object]) -> Bools:
        return undated & np.isin(column.codes, _codes(column, undated, test))

    cells = [date, *(rows[name] for name in (value, *others) if name)]
    ledger.drop("blank", undated & ~np.any([holds(column, bool) for column in cells], axis=0))
    empty = holds(date, lambda text: is_missing(text) or _NOT_A_MOMENT.fullmatch(text))
    counted = holds(rows[value], split_number) if value else holds(date, _may_be_date)
    totals = holds(date, lambda text: TOTAL.fullmatch(text) or fold(text) == fold(date.name))
    totals |= empty & np.any([holds(column, TOTAL.fullmatch) for column in cells], axis=0)
    last = undated & (rows.number > rows.number[~undated].max(initial=0))
    below = holds(date, _names_no_time) & last
    # A block of words below the last date names statistics: `Max.`, `St. Dev.` A lone one may be a slip.
    totals |= below & (below.sum() > 1 and not undated.all())
    totals |= sum_the_rest(rows, rows[value], holds(date, _names_no_time) & counted, ~undated) if value else False
    ledger.drop("total", totals | ((holds(date, is_words) | (last & ~empty & ~undated.all())) & ~counted))
    ledger.drop("no_date", empty)
    if value and not undated.all():
        # Without a value, as on the 29 February of a table with one for every year, no date needs mending.
        ledger.drop("blank", holds(rows[value], is_missing))
    if value and dates.format in WEEK_SYSTEMS:
        # A table with 53 rows for every year pads the shorter years.
        padding = holds(rows[value], _is_padding)
        ledger.drop("blank", padding & ~np.isnat(last_days_of_weeks_53(date.texts))[date.codes])
    return undated & ledger.kept


def _names_no_time(text: str) -> bool:
    return is_words(text) and not any(map(str.isdigit, text)) and not DATE_WORD.fullmatch(text.lower())


def _may_be_date(text: str) -> bool:
    return len(text.split()) <= 3 and text[:1].isdigit()


def refuse_bad_dates(
    rows: Rows,
    date: Column,
    dates: Dates,
    faulty: Bools,
    key: str = "series.date_format",
    parts: tuple[str, ...] = (),
) -> None:
    """`parts` are the columns of the date, by one of which the faulty rows may be left out."""
    if not faulty.any():
        return
    found, texts = (
        f"These cells of {date.name!r} are not dates:\n{rows.examples(date, faulty)}\n",
        date.counts(faulty),
    )
    answers = []
    if dates.format in WEEK_SYSTEMS and not np.isnat(last_days_of_weeks_53(list(texts))).any():
        answers.append(Answer("weeks restart on 1 January, so the 53rd ends the 52nd", {key: "week52"}))
    few = len(texts) <= MOST_SLIPS and 5 * faulty.sum() < len(rows)
    for name in parts if few else ():
        if not np.isin(rows[name].codes[~np.isnat(dates.times)], rows[name].codes[faulty]).any():
            answers.append(Answer("leave them out", {f"series.exclude.{name}": sorted(rows[name].counts(faulty))}))
            break
    if answers:
        raise Question(f"{found}The other rows are read as {dates.format}. Correct these if you can.", answers)
    if np.isnat(dates.times).all():
        advice = f"Give their spelling in strptime codes, such as {setting(key, '%d/%m/%Y')}"
    else:
        advice = (
            f"The other rows are read as {dates.format}. Correct these, or give the spelling with --set {key}=…"
        )
    raise InputError(found + advice)


def still_to_come(times: Times, known: Bools, valued: Bools, today: np.datetime64) -> Bools:
    """The empty rows at the end of a table that is laid out to December, or into the future."""
    if not (known & valued).any():
        return np.zeros(len(times), bool)
    empty, last = known & (times > times[known & valued].max()), times[known].max()
    to_december = len(distinct(times[empty])) > 1 and last.astype("datetime64[M]").view(np.int64) % 12 == 11
    return empty & (to_december or times > today)


def outside_span(times: Times, settings: SeriesConfig) -> Bools:
    outside = np.zeros(len(times), bool)
    if settings.start:
        outside |= times < np.datetime64(settings.start)
    if settings.end:
        outside |= times >= np.datetime64(settings.end) + np.timedelta64(1, "D")
    return outside


def refuse_strays(rows: Rows, date: Column, times: Times, used: Bools, settings: SeriesConfig) -> None:
    """A few dates far from all the others are mistyped years, unless the config's span takes them in."""
    seconds = distinct(times[used]).view(np.int64)
    if len(seconds) < 3:
        return
    steps, few = np.diff(seconds), max(1, min(len(seconds) // 20, 25))
    inner = seconds[few:-few] if len(seconds) > 4 * few else seconds
    usual = np.quantile(steps, 0.5, method="lower")
    span = min(inner[-1] - inner[0], steps.sum() - steps.max())
    far = steps > max(20 * usual, 0.8 * YEAR, min(3 * span, max(span / 2, 2 * YEAR)))
    if len(steps) > 40 and steps[1:-1].max() < 1.5 * usual:
        # In a record without a gap, one date need not lie so far out.
        far |= steps > max(20 * usual, 0.8 * YEAR)
    if len(rest := _in_order(times[used].view(np.int64), int(usual), few)):
        far |= (seconds[1:] == rest.min()) | (seconds[:-1] == rest.max())
    early, late = np.flatnonzero(far[:few]), np.flatnonzero(far[::-1][:few])
    if len(early) and not settings.start:
        edge = seconds[early[-1] + 1].astype("datetime64[s]")
        raise _stray(rows, date, used & (times < edge), "start", edge, seconds[0].astype("datetime64[s]"))
    if len(late) and not settings.end:
        edge = seconds[-late[-1] - 2].astype("datetime64[s]")
        raise _stray(rows, date, used & (times > edge), "end", edge, seconds[-1].astype("datetime64[s]"))


def _in_order(seconds: Ints, usual: int, few: int) -> Ints:
    """An ordered table's times, without those that leap a year away from between two neighbours."""
    seconds = seconds[np.r_[True, seconds[1:] != seconds[:-1]]]
    steps = np.diff(seconds)
    direction = np.sign(np.median(steps))
    leaps = np.flatnonzero(abs(steps) > max(6 * usual, 0.8 * YEAR))
    if len(leaps) < 2 or np.mean(steps * direction > 0) < 0.8:
        return seconds[:0]
    kept = np.ones(len(seconds), bool)
    for lag in range(1, min(few + 1, len(leaps))):
        before, after = leaps[:-lag], leaps[lag:] + 1
        bridge = (seconds[after] - seconds[before]) * direction
        closed = (after - before <= few + 1) & (bridge >= 0) & (bridge <= 3 * usual * (after - before))
        closed &= abs(bridge) < 0.8 * YEAR
        for first, last in zip(before[closed], after[closed], strict=True):
            kept[first + 1 : last] = False
    return seconds[kept]


def _stray(rows: Rows, date: Column, faulty: Bools, key: str, edge: np.datetime64, far: np.datetime64) -> Question:
    near, distant = (str(time.astype("datetime64[D]")) for time in (edge, far))
    return Question(
        f"These dates lie far from the others, which {key} on {near}. A year may be mistyped:\n"
        f"{rows.examples(date, faulty)}\nCorrect them if so.",
        [Answer("leave them out", {f"series.{key}": near}), Answer("they are right", {f"series.{key}": distant})],
    )


def refuse_future(rows: Rows, date: Column, times: Times, ahead: Bools, used: Bools, today: np.datetime64) -> None:
    """One case dated next month would make the weeks up to it the latest, and empty."""
    if not ahead.any():
        return
    texts = sorted(date.counts(ahead))
    answers = [Answer("they are right", {"series.end": str(times[ahead].max().astype("datetime64[D]"))})]
    if date.name in rows.columns and len(texts) <= 3:
        # Unlike `end`, this does not hold back the data that is still to come.
        answers.insert(0, Answer("leave them out", {f"series.exclude.{date.name}": texts}))
    elif (used & ~ahead).any():
        answers.insert(
            0, Answer("leave them out", {"series.end": str(times[used & ~ahead].max().astype("datetime64[D]"))})
        )
    raise Question(
        f"These dates lie in the future, as the data was retrieved on {today}:\n{rows.examples(date, ahead)}\n"
        "Correct them if they are mistyped.",
        answers,
    )
