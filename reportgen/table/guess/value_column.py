"""Find the column to report on."""

import re
from collections.abc import Collection

import numpy as np

from reportgen.arrays import Ints
from reportgen.questions import Answer, Question, setting
from reportgen.table.cells import is_missing
from reportgen.table.columns import Column, Rows, combine, count_distinct
from reportgen.table.guess import vocabulary
from reportgen.table.guess.derived_columns import (
    grand_total,
    one_unit,
    runs_up_alone,
    total_of_others,
    without_asides,
    without_copies,
)
from reportgen.table.guess.numberings import (
    counts_rows,
    is_code,
    is_date,
    is_serial,
    keeps_time,
    numbers_records,
    positions,
)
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
from reportgen.table.guess.vocabulary import (
    DENOMINATORS,
    is_identifier,
    is_numbering,
    is_quantity,
    mentions,
    says,
    words,
)
from reportgen.table.source import Source

LONGEST_MEANING = 100
LONGEST_NAME = 6
"""In words."""
COUNT_ROWS = Answer("count the rows", {"series.aggregate": "count"})


def guess_value(source: Source, taken: Collection[str], date: Column) -> str | None:
    """The one column that could be the quantity; None for a line list, whose rows are counted."""
    rows = source.preview
    repeats, people = len(date.texts) < len(rows), lists_individuals(source, date.name.split(" + "))
    moment = date.codes.astype(np.int64)
    labels = label_columns(rows, moment, [date.name])
    shape = find_shape(rows, labels, moment, np.arange(len(rows)))
    people = people and not _is_panel_with_remarks(source, shape)
    free = [column for name, column in rows.columns.items() if name not in taken]
    free = [column for column in free if not is_identifier(column.name) or _is_measured(rows, column, shape)]
    serials = [
        name for name, column in rows.columns.items() if is_serial(column, people or not shape.keyed, repeats)
    ]
    people = people or (not shape.keyed and bool(set(serials) - set(taken)))
    free = [column for column in free if column.name not in serials and not is_date(column, date)]
    mapped = {one.name for one in positions(free)} if repeats else ()
    free = [column for column in free if column.name not in mapped]
    numeric = [column for column in free if is_numeric(column)]
    numeric = _without_labels(rows, [one for one in numeric if shape.keyed or not is_code(one)], shape, repeats)
    numeric = [one for one in numeric if shape.keyed or not numbers_records(one, date)] or numeric
    numeric = _without_attributes(rows, numeric, labels, moment)
    if not numeric:
        _refuse_lost_value(source, free, repeats)
        return None
    numeric = [column for column in numeric if len(numeric) == 1 or not keeps_time(column, date)] or numeric
    numeric = without_copies([column for column in numeric if not _annotates(column, numeric)])
    main = without_asides(rows, numeric, shape) if len(numeric) > 1 and shape.keyed else numeric
    best = main
    if len(main) > 1 and shape.keyed:
        totals = [one for one in total_of_others(main) if not runs_up_alone(one, main, one_unit(rows, shape))]
        best = totals or _outcome_among_conditions(main)
    if len(best) == 1 and not (people and repeats and says(best[0].name) not in ("amount", "tally")):
        return best[0].name
    chief, listed = [one.name for one in main], people and repeats
    shared = _shared_by_species(rows, numeric, moment, shape)
    numeric.sort(key=lambda one: (one.name not in chief, one.name in shared, *_unlikeliness(one, listed)))
    grand = grand_total(numeric)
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


def _is_panel_with_remarks(source: Source, shape: Shape) -> bool:
    """Where each date has one row for each place, a sentence beside it is a remark, and names nobody."""
    if not (shape.keyed and shape.dimensions) or vocabulary.lists_people(source.names):
        return False
    unique = (spread_texts(column) for column in source.preview.columns.values() if _is_name(column))
    return all(np.median([len(text.split()) for text in texts]) > LONGEST_NAME for texts in unique)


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


def lists_individuals(source: Source, dating: Collection[str]) -> bool:
    """Whether rows are people, orders or incidents, each with a name or a number of its own."""
    columns = [one for one in source.preview.columns.values() if one.name not in dating]
    return vocabulary.lists_people(source.names) or (len(source.preview) > 4 and any(map(_is_name, columns)))


def _is_name(column: Column) -> bool:
    """Dates in words are also one to a row, but have the year in each."""
    texts = spread_texts(column)
    dated = sum(any(len(word) == 4 and word[:2] in ("19", "20") for word in words(text)) for text in texts)
    return is_one_a_row(column) and 2 * dated < len(texts) and not all(map(_is_figure_with_unit, texts))


def _is_figure_with_unit(text: str) -> bool:
    return bool(re.fullmatch(r"[\d.,]+ ?\w{1,3}", text))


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


def _without_labels(rows: Rows, numeric: list[Column], shape: Shape, repeats: bool) -> list[Column]:
    """Leave out the numbers of rows and of places, and what a place has once and for all."""
    numeric = [column for column in numeric if not counts_rows(column)] or ([] if repeats else numeric)
    numeric = [one for one in numeric if not (one.name.startswith("column ") and is_whole(one))] or numeric
    varying = [column for column in numeric if len(column.texts) > 1 or is_quantity(column.name)]
    numeric = varying if varying or (repeats and not shape.keyed) else numeric
    if len(numeric) < 2 or not repeats:
        return numeric
    units = [rows[name].codes for name in shape.dimensions]
    if not shape.keyed or 3 * count_distinct(units, len(rows)) > len(rows):
        return numeric
    return [one for one in numeric if says(one.name) == "amount" or not depends(one.codes, units)] or numeric


def _annotates(column: Column, numeric: list[Column]) -> bool:
    """`Value footnotes`, with a few codes, says something about `Value`."""
    noted = (one for one in numeric if words(column.name)[:-1] == words(one.name) and len(one.texts) > 20)
    return len(column.texts) < 5 and any(noted) and not is_quantity(words(column.name)[-1])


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
