"""Ask before a table of pooled tests is read as one of catches or of cases."""

import numpy as np

from reportgen.arrays import Bools
from reportgen.config.series import SeriesConfig
from reportgen.questions import Answer, Question
from reportgen.series.pools.repeats import POOL, TARGET
from reportgen.series.pools.results import says_negative, says_positive
from reportgen.table.cells import fold
from reportgen.table.columns import Column
from reportgen.table.guess.shape import is_numeric, is_whole, rough_numbers
from reportgen.table.guess.vocabulary import CATCH, TALLY, is_identifier, is_species, mentions, words
from reportgen.table.source import Source

RESULT = TARGET | {"result", "results", "test", "positive", "pos", "present", "infected", "pcr", "wnv"}
FIELD = CATCH | {"trap", "pool", "pools", "tick"}
SIZE = CATCH | TALLY | {"size", "tested"}
MOST_RESULTS, LARGEST_POOL = 8, 1000
MOSTLY = 0.6


def ask_about_pools(source: Source, settings: SeriesConfig) -> None:
    """Only of a table of insects with a size and a yes or no on each row, and only if no value is named."""
    if (
        settings.value
        or settings.aggregate
        or not any(mentions(name, FIELD) or is_species(name) for name in source.names)
    ):
        return
    columns = source.preview.columns.values()
    results = {column.name: found for column in columns if (found := _positives(column))}
    negative = np.any([source.preview[name].test(says_negative) for name in results], axis=0)
    sizes = [one.name for one in columns if results and one.name not in results and _may_be_size(one, negative)]
    sizes.sort(key=lambda name: not mentions(name, POOL))
    if not sizes:
        return
    answers = [
        Answer("their infection rate", {"series.pools": {"size": size, "positive": {result: positive}}})
        for result, positive in results.items()
        for size in sizes[:2]
    ]
    answers += [
        Answer("the numbers in them", {"series.value": sizes[0]}),
        Answer("the number of pools", {"series.aggregate": "count"}),
    ]
    raise Question(
        f"{source.title} looks like pooled tests, with a size in {sizes[0]!r} and a result in "
        f"{next(iter(results))!r}. What is the report about?",
        answers,
    )


def _positives(column: Column) -> str | list[str] | None:
    """How a column of results says positive, or would if any pool were."""
    if len(column.texts) > MOST_RESULTS:
        return None
    counts = column.folded.counts()
    yes, no = ([text for text in counts if says(text)] for says in (says_positive, says_negative))
    worded = any(fold(text).startswith(("pos", "neg")) for text in (*yes, *no))
    counted = any(text.isdigit() for text in counts.keys() - {*yes, *no})
    if counted or not no or not (worded or mentions(column.name, RESULT)):
        return None
    if sum(counts[text] for text in (*yes, *no)) < MOSTLY * len(column.codes):
        return None
    return yes if len(yes) > 1 else yes[0] if yes else "positive" if worded else "1"


def _may_be_size(column: Column, negative: Bools) -> bool:
    """A count that is 0 wherever the answer is no is a catch, beside its presence."""
    named = mentions(column.name, SIZE) and not is_identifier(column.name) and "trap" not in words(column.name)
    if not (named and is_numeric(column) and is_whole(column)):
        return False
    sizes = rough_numbers(column)
    return bool(1 < np.nanmax(sizes, initial=0) <= LARGEST_POOL and np.mean(sizes[negative] > 0) > MOSTLY)
