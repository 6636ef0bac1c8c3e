"""Find the column to report on."""

import re
from collections.abc import Collection
from itertools import takewhile

import numpy as np
import pandas as pd

from reportgen.arrays import Ints
from reportgen.calendars import DAY
from reportgen.questions import Answer, Question, setting
from reportgen.table.cells import is_missing
from reportgen.table.columns import Column, Rows, combine, count_distinct
from reportgen.table.dates import glance
from reportgen.table.guess import vocabulary
from reportgen.table.guess.shape import (
    Shape,
    depends,
    find_shape,
    is_numeric,
    is_one_a_row,
    is_whole,
    label_columns,
    rough_numbers,
    spread_rows,
    spread_texts,
)
from reportgen.table.guess.vocabulary import is_identifier, is_numbering, is_quantity, mentions, says, words
from reportgen.table.source import Source

FEW_COLUMNS, LONGEST_MEANING = 6, 100
DENOMINATORS = vocabulary.EFFORT | vocabulary.POPULATION
COUNT_ROWS = Answer("count the rows", {"series.aggregate": "count"})


def guess_value(source: Source, taken: Collection[str], date: Column) -> str | None:
    """The one column that could be the quantity; None for a line list, whose rows are counted."""
    rows = source.preview
    repeats, people = len(date.texts) < len(rows), lists_individuals(source)
    moment = date.codes.astype(np.int64)
    labels = label_columns(rows, moment, [date.name])
    shape = find_shape(rows, labels, moment, np.arange(len(rows)))
    free = [column for name, column in rows.columns.items() if name not in taken]
    free = [column for column in free if not is_identifier(column.name) or _is_measured(rows, column, shape)]
    serials = [
        name for name, column in rows.columns.items() if _is_serial(column, people or not shape.keyed, repeats)
    ]
    people = people or (not shape.keyed and bool(set(serials) - set(taken)))
    free = [column for column in free if column.name not in serials and not _is_date(column, date)]
    numeric = [column for column in free if is_numeric(column)]
    numeric = _without_labels(rows, [one for one in numeric if shape.keyed or not _is_code(one)], shape, repeats)
    numeric = [one for one in numeric if shape.keyed or not _numbers_records(one, date)] or numeric
    numeric = _without_attributes(rows, numeric, labels, moment)
    if not numeric:
        _refuse_lost_value(source, free, repeats)
        return None
    numeric = [column for column in numeric if len(numeric) == 1 or not _keeps_time(column, date)] or numeric
    numeric = _without_copies([column for column in numeric if not _annotates(column, numeric)])
    main = _without_asides(rows, numeric, shape) if len(numeric) > 1 and shape.keyed else numeric
    best = main
    if len(main) > 1 and shape.keyed:
        totals = [one for one in _total_of_others(main) if not _runs_up_alone(one, main, _one_unit(rows, shape))]
        best = totals or _outcome_among_conditions(main)
    if len(best) == 1 and not (people and repeats and says(best[0].name) not in ("amount", "tally")):
        return best[0].name
    chief, listed = [one.name for one in main], people and repeats
    shared = _shared_by_species(rows, numeric, moment, shape)
    numeric.sort(key=lambda one: (one.name not in chief, one.name in shared, *_unlikeliness(one, listed)))
    grand = _grand_total(numeric)
    numeric.sort(key=lambda one: one is not grand)
    answers = [
        Answer(
            source.description_of(column.name)[:LONGEST_MEANING],
            {"series.value": column.name},
            private=people and _may_be_personal(column),
        )
        for column in numeric
    ]
    cases = listed and (vocabulary.lists_people(source.names) or _may_be_personal(numeric[0]))
    answers = [COUNT_ROWS, *answers] if cases else answers + [COUNT_ROWS] * (listed or not shape.keyed)
    efforts = [one.name for one in numeric if len(words(one.name)) < 3 and mentions(one.name, DENOMINATORS)]
    hint = f" For a rate, add {setting('series.per', {'column': efforts[0]})} to the answer." if efforts else ""
    raise Question(f"Which column of {source.title} is the report about?{hint}", answers)


def _is_measured(rows: Rows, column: Column, shape: Shape) -> bool:
    """Decimals that change from date to date label nothing, even under a name such as `idx` or `elevation`."""
    if not shape.keyed or len(column.texts) < 8 or mentions(column.name, vocabulary.COORDINATE | vocabulary.DATE):
        return False
    numbers = rough_numbers(column, spread_rows(np.arange(len(rows)), 200))
    decimals = np.mean(np.nan_to_num(numbers) % 1 > 0) > 0.3 and not np.isnan(numbers).mean() > 0.5
    return bool(decimals) and not depends(column.codes, [rows[name].codes for name in shape.dimensions])


def _shared_by_species(rows: Rows, numeric: list[Column], moment: Ints, shape: Shape) -> set[str]:
    """What all the species of a visit have alike is its effort or its weather, and no catch."""
    places = [rows[name].codes for name in shape.dimensions if not vocabulary.is_species(name)]
    if len(places) == len(shape.dimensions):
        return set()
    visits = combine([moment, *places], len(rows))[0]
    again = len(rows) - count_distinct([visits], len(rows))
    return {
        one.name for one in numeric if len(rows) - count_distinct([visits, one.codes], len(rows)) > 0.9 * again
    }


def _unlikeliness(column: Column, listed: bool) -> tuple[bool, ...]:
    """What was counted comes first, and last an effort, a numbering or a column that hardly varies."""
    said, weather = says(column.name), mentions(column.name, vocabulary.WEATHER)
    return (
        mentions(column.name, DENOMINATORS) or (is_numbering(column.name) and not said),
        said != "amount" or weather,
        listed and said != "tally",
        len(column.texts) < 5,
    )


def _may_be_personal(column: Column) -> bool:
    return says(column.name) not in ("amount", "tally")


def lists_individuals(source: Source) -> bool:
    """Whether rows are people, orders or incidents, each with a name or a number of its own."""
    columns = source.preview.columns.values()
    return vocabulary.lists_people(source.names) or (len(source.preview) > 4 and any(map(_is_name, columns)))


def _is_name(column: Column) -> bool:
    """Dates in words are also one to a row, but have the year in each."""
    texts = spread_texts(column)
    dated = sum(any(len(word) == 4 and word[:2] in ("19", "20") for word in words(text)) for text in texts)
    return is_one_a_row(column) and 2 * dated < len(texts) and not all(map(_is_figure_with_unit, texts))


def _is_figure_with_unit(text: str) -> bool:
    return bool(re.fullmatch(r"[\d.,]+ ?\w{1,3}", text))


def _is_date(column: Column, date: Column) -> bool:
    """Whether a column restates the date, or holds years: it is called so, or agrees with the date."""
    texts = spread_texts(column)
    if _numbers_the_days(column, date):
        return True
    if not (texts and all(re.fullmatch(r"[12]\d{3}(\.\d+)?", text) for text in texts)):
        return False
    agrees = all(column.at(row)[:4] in date.at(row) for row in range(len(date.codes))[:50])
    return agrees or ("year" in words(column.name) and not is_quantity(column.name))


def _numbers_the_days(column: Column, date: Column) -> bool:
    """Whether a column gives each date's day or week of the year."""
    if not (8 < len(column.texts) <= 367 and is_numeric(column) and is_whole(column)) or is_quantity(column.name):
        return False
    rows = spread_rows(np.arange(len(date.codes)), 40)
    numbers = rough_numbers(column, rows)
    times = glance([date.at(row) for row in rows]).times
    days = (times - times.astype("datetime64[Y]")) / np.timedelta64(1, "D") + 1
    return len(np.unique(numbers)) > 8 and any(
        np.mean(abs(numbers - own) <= 1.5) >= 0.95 for own in (days, days / 7)
    )


def _is_serial(column: Column, people: bool, repeats: bool) -> bool:
    """Whether whole numbers name their rows. Measurements differ in length, or repeat now and then."""
    texts = [text.replace(" ", "") for text in spread_texts(column)]
    if is_quantity(column.name) or not is_numeric(column) or not all(map(str.isdigit, texts)):
        return False
    lengths, numbered = set(map(len, texts)), is_numbering(column.name)
    if len(lengths) == 1 and min(lengths) >= 6:
        padded = any(text[:1] == "0" and len(text) in lengths for text in column.texts)
        return (
            padded
            or (repeats and _is_dealt_out(column))
            or (2 * len(column.texts) >= len(column.codes) and (people or numbered))
        )
    return len(column.texts) == len(column.codes) and (numbered or (repeats and _counts_up(column)))


def _is_dealt_out(column: Column) -> bool:
    """Measurements that lay so close together would often be equal."""
    if not 30 <= len(column.texts) == len(column.codes):
        return False
    return bool(np.mean(np.diff(np.sort(rough_numbers(column))) <= 2) > 0.5)


def _numbers_records(column: Column, date: Column) -> bool:
    """A record of several rows has one date, and the next record has the next number."""
    if is_quantity(column.name) or len(column.texts) < 20 or not is_whole(column):
        return False
    steps = np.diff(rough_numbers(column))
    dated = count_distinct([column.codes, date.codes], len(date.codes)) <= 1.05 * len(column.texts)
    return bool(dated and len(column.texts) > len(date.texts) and np.mean(abs(steps[steps != 0]) == 1) > 0.6)


def _is_code(column: Column) -> bool:
    """Long numbers of one length that recur in a list name places or kinds. Prices that recur are round."""
    texts = spread_texts(column)
    alike = all(map(str.isdigit, texts)) and len(set(map(len, texts))) == 1 and len(texts[0]) >= 6
    recur = 4 * len(column.texts) < len(column.codes)
    return (
        alike and recur and not is_quantity(column.name) and 2 * sum(t.endswith("0") for t in texts) < len(texts)
    )


def _without_attributes(rows: Rows, numeric: list[Column], labels: tuple[str, ...], moment: Ints) -> list[Column]:
    """A number that each place keeps for good, as it does its height or population, would give flat series."""
    places = [rows[name] for name in labels if vocabulary.is_place(name)]
    places = [one for one in places if count_distinct([one.codes, moment], len(rows)) >= 4 * len(one.texts)]

    def is_attribute(column: Column) -> bool:
        return (says(column.name) not in ("amount", "tally") and len(column.texts) > 2) and any(
            count_distinct([one.codes, column.codes], len(rows)) <= 1.1 * len(one.texts) for one in places
        )

    if (changing := [column for column in numeric if not is_attribute(column)]) or not numeric:
        return changing
    results = [rows[name] for name in labels if len(rows[name].texts) == 2 and all(rows[name].texts)]
    answers = [
        Answer(f"count the rows with {text!r}", COUNT_ROWS.settings | {f"series.where.{one.name}": text})
        for one in results[:2]
        if not any(depends(one.codes, [place.codes]) for place in places)
        for text in reversed(one.counts())
    ]
    raise Question(
        f"{numeric[0].name!r} hardly changes within a place. What is the report about?",
        [*answers, COUNT_ROWS, *(Answer("", {"series.value": column.name}) for column in numeric)],
    )


def _counts_up(column: Column) -> bool:
    values = np.sort(rough_numbers(column))
    return len(values) > 3 and bool((np.diff(values) == 1).all())


def _without_labels(rows: Rows, numeric: list[Column], shape: Shape, repeats: bool) -> list[Column]:
    """Leave out the numbers of rows and of places, and what a place has once and for all."""
    numeric = [column for column in numeric if not _counts_rows(column)] or ([] if repeats else numeric)
    numeric = [one for one in numeric if not (one.name.startswith("column ") and is_whole(one))] or numeric
    varying = [column for column in numeric if len(column.texts) > 1 or is_quantity(column.name)]
    numeric = varying if varying or (repeats and not shape.keyed) else numeric
    if len(numeric) < 2 or not repeats:
        return numeric
    units = [rows[name].codes for name in shape.dimensions]
    if not shape.keyed or 3 * count_distinct(units, len(rows)) > len(rows):
        return numeric
    return [one for one in numeric if says(one.name) == "amount" or not depends(one.codes, units)] or numeric


def _keeps_time(column: Column, date: Column) -> bool:
    """Whether a column counts the seconds or the days since some start."""
    if is_quantity(column.name) or len(column.texts) < 8 or not is_whole(column):
        return False
    rows = spread_rows(np.arange(len(date.codes)), 40)
    seconds = np.diff(glance([date.at(row) for row in rows]).times) / np.timedelta64(1, "s")
    steps = np.diff(rough_numbers(column, rows))
    return any(np.mean(abs(steps * length - seconds) < 0.01 * abs(seconds)) > 0.8 for length in (1, DAY))


def _annotates(column: Column, numeric: list[Column]) -> bool:
    """`Value footnotes`, with a few codes, says something about `Value`."""
    noted = (one for one in numeric if words(column.name)[:-1] == words(one.name) and len(one.texts) > 20)
    return len(column.texts) < 5 and any(noted) and not is_quantity(words(column.name)[-1])


def _without_copies(numeric: list[Column]) -> list[Column]:
    """An export may give one reading twice: as a number and as text, or before and after its gaps were filled."""
    if not 1 < len(numeric) <= FEW_COLUMNS:
        return numeric
    rows = spread_rows(np.arange(len(numeric[0].codes)), 2000)
    cells = {one.name: {(row, text) for row in rows if not is_missing(text := one.at(row))} for one in numeric}
    kept: list[str] = []
    for name in sorted(cells, key=lambda name: -len(cells[name])):
        varied = len({text for _, text in cells[name]}) > 3
        kept += [name] * (not (varied and any(cells[name] <= cells[other] for other in kept)))
    return [column for column in numeric if column.name in kept]


def _one_unit(rows: Rows, shape: Shape) -> Ints:
    """The rows of the place that has most."""
    unit = combine((rows[name].codes for name in shape.dimensions), len(rows))[0]
    return np.flatnonzero(unit == np.bincount(unit).argmax())


def _without_asides(rows: Rows, numeric: list[Column], shape: Shape) -> list[Column]:
    """Leave out another's running total, moving average or growth, a rate's population, and a steady code."""
    if len(numeric) > FEW_COLUMNS:
        return numeric
    own = _one_unit(rows, shape)[-400:]
    numbers = {column.name: pd.Series(rough_numbers(column, own)) for column in numeric}

    per_head = any("per" in words(column.name) for column in numeric)
    measured = any(len(column.texts) > 50 and "0" not in column.texts for column in numeric)

    def is_aside(column: Column) -> bool:
        if per_head and mentions(column.name, vocabulary.POPULATION) and "per" not in words(column.name):
            return True
        counts = {text: count for text, count in column.counts().items() if not is_missing(text)}
        usual = next(iter(counts))
        # Rare events are mostly 0, and are no aside. Without a name, beside a measurement, they are its flags.
        flag = measured and column.name.startswith("column ") and is_whole(column)
        if (
            len(rows) > 100
            and len(counts) < 30
            and (usual != "0" or flag)
            and counts[usual] > 0.9 * sum(counts.values())
        ):
            return True
        return any(
            _is_derived(numbers[column.name], base) for name, base in numbers.items() if name != column.name
        )

    return [column for column in numeric if not is_aside(column)] or numeric


def _is_derived(column: "pd.Series[float]", base: "pd.Series[float]") -> bool:
    if base.nunique() < 3 or column.nunique() < 5:
        return False
    digit = 0.51 if not (column.dropna() % 1).any() else 0.051
    for order in (slice(None), slice(None, None, -1)):
        own, source = column[order], base[order]
        means = [(own, source.rolling(7, center=centred).mean()) for centred in (False, True)]
        # Any rare count is within rounding of another's mean.
        forms = [(own.diff(), source), *means * (base.nunique() >= 5)]
        if any(((one - other).abs() <= digit)[other > 0].mean() > 0.9 for one, other in forms):
            return True
        if any(_is_growth(own, source, lag) for lag in (1, 4, 12)):
            return True
    return False


def _is_growth(column: "pd.Series[float]", base: "pd.Series[float]", lag: int) -> bool:
    """Whether a column is the base's change in percent. Any two figures near zero agree, so those do not count."""
    growth = 100 * (base / base.where(base > 0).shift(lag) - 1)
    errors = (column - growth).abs()[column.abs() > 0.25].dropna()
    return bool(len(errors) >= 10 and (errors <= 0.11).mean() > 0.9)


def _counts_rows(column: Column) -> bool:
    """Whether a column merely numbers the rows, as `n`, `t` or a nameless one often does."""
    nameless = len(column.name) == 1 or words(column.name)[:1] in (("column",), ("index",))
    distinct = len(column.texts) == len(column.codes)
    return nameless and distinct and not {"0", "1"}.isdisjoint(column.texts) and _counts_up(column)


def _total_of_others(columns: list[Column]) -> list[Column]:
    """A column that sums all the others, or is called a total and sums those that share a word with it."""
    rows = spread_rows(np.arange(len(columns[0].codes)), 200)
    numbers = {column.name: np.nan_to_num(rough_numbers(column, rows)) for column in columns}
    everything, totals = np.sum(list(numbers.values()), axis=0), []
    for column in columns:
        own, shared = numbers[column.name], frozenset(words(column.name))
        # `delays` is as good as a total beside `arrival delays` and `departure delays`.
        called = "total" in shared or all(shared <= set(words(name)) for name in numbers)
        akin = [
            found for name, found in numbers.items() if called and name != column.name and mentions(name, shared)
        ]
        # Of three columns that add up, any may be the subject, unless two are mere codes such as `m` and `f`.
        coded = len(column.name) > 2 and all(len(name) <= 2 for name in numbers if name != column.name)
        plain = called or coded or vocabulary.PLAIN_TOTAL.fullmatch(column.name)
        sums = [everything - own] * (len(columns) > (2 if plain else 3)) + [np.sum(akin, axis=0)] * (len(akin) > 1)
        # A rare count may equal the rest by chance.
        often = np.count_nonzero(own) >= min(len(own) / 2, 8)
        if often and any(np.isclose(added, own, rtol=1e-9)[own != 0].mean() > 0.9 for added in sums):
            totals.append(column)
    return totals


def is_sum_of_counts(rows: Rows, name: str) -> bool:
    """Whether a column is on every row the sum of the whole numbers that stand next to it."""
    names, some = list(rows.columns), spread_rows(np.arange(len(rows)), 200)
    if len(rows[name].texts) < 8 or not is_whole(rows[name]):
        return False
    at, own = names.index(name), rough_numbers(rows[name], some)
    for side in (names[at + 1 :], names[:at][::-1]):
        parts = [rough_numbers(rows[one], some) for one in takewhile(lambda one: is_whole(rows[one]), side[:30])]
        varied = [part for part in parts if np.ptp(part) > 0]
        if any((added == own).all() and (varied[0] != own).any() for added in np.cumsum(varied, axis=0)[1:]):
            return True
    return False


def _grand_total(columns: list[Column]) -> Column | None:
    """One that is called a total, and that no other passes, though the table may list only some of its parts."""
    # Beside a share or a rate, the largest total is its denominator.
    if any(says(column.name) in ("share", "level") for column in columns):
        return None
    rows = spread_rows(np.arange(len(columns[0].codes)), 200)
    numbers = np.nan_to_num([rough_numbers(column, rows) for column in columns])
    largest = int(numbers.sum(1).argmax())
    name = columns[largest].name
    # `Total cases` beside `new cases` is the same quantity, run up.
    twins = sum(words(one.name)[1:] == words(name)[1:] != () for one in columns)
    called = "total" in words(name) and not mentions(name, DENOMINATORS) and twins != 2
    return columns[largest] if called and np.mean(numbers[largest] == numbers.max(0)) > 0.8 else None


def _runs_up_alone(total: Column, columns: list[Column], rows: Ints) -> bool:
    """All cases so far are the dead, the recovered and the ill. The ill are another kind of figure, since they
    come and go, so the sum does not stand for its parts."""

    def turns_back(column: Column) -> bool:
        numbers = rough_numbers(column, spread_rows(rows, 200))
        changes = np.diff(numbers[~np.isnan(numbers)])
        rises, falls = changes[changes > 0].sum(), -changes[changes < 0].sum()
        return bool(min(rises, falls) > 0.05 * max(rises, falls))

    numbers = np.nan_to_num(rough_numbers(total, spread_rows(rows, 200)))
    from_little = numbers.max() > 5 * min(numbers[0], numbers[-1])
    return from_little and not turns_back(total) and any(map(turns_back, columns))


def _outcome_among_conditions(columns: list[Column]) -> list[Column]:
    """The weather and the population stand beside cases to explain them."""
    conditions = vocabulary.WEATHER | vocabulary.POPULATION
    others = [one for one in columns if not mentions(one.name, conditions) or "per" in words(one.name)]
    return others if len(others) == 1 and mentions(others[0].name, vocabulary.OUTCOME) else []


def _refuse_lost_value(source: Source, free: list[Column], repeats: bool) -> None:
    """Counting rows is right for a line list, but not for a table whose numbers are missing or unreadable."""
    for column in free:
        texts = [text for text in column.texts if not is_missing(text)]
        measured = 2 * sum(text[0].isdigit() for text in texts) > len(texts)
        named = says(column.name) in ("amount", "tally") or mentions(column.name, vocabulary.OUTCOME)
        if not is_one_a_row(column) and (named or (not repeats and (measured or not texts))):
            found = "text" if texts else "nothing"
            raise Question(
                f"{source.title} has no column of numbers: {column.name!r} holds {found}.",
                [Answer("", {"series.value": column.name}), COUNT_ROWS],
            )
