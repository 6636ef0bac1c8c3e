"""Which rows are pools with a result: positive or negative, and of a known size."""

import re

import numpy as np

from reportgen.arrays import Bools
from reportgen.config.series import PoolsConfig
from reportgen.errors import InputError
from reportgen.questions import Answer, Question
from reportgen.table.cells import fold, is_missing
from reportgen.table.columns import Column
from reportgen.table.filters import holding
from reportgen.table.readings import Readings

_POSITIVE = re.compile(r"1(\.0+)?|true|y(es)?|\+(ve)?|pos(itiv[eo]?)?\.?|detected|present|confirmed")
_NEGATIVE = re.compile(
    r"0(\.0+)?|false|no?|[-–−](ve)?|neg(ativ[eo]?)?\.?|(not|no virus|none) detected|undetected|nd|absent"
)
_OPEN = re.compile("pend|await|inconcl|indeterm|equivoc|invalid|not test")
MOST_UNEXPLAINED = 0.2
"""A result that more of the pools have than this is no oddity, and may be how the table says negative."""


def says_positive(text: str) -> bool:
    return bool(_POSITIVE.fullmatch(fold(text)))


def says_negative(text: str) -> bool:
    return bool(_NEGATIVE.fullmatch(fold(text)))


def read_results(readings: Readings, column: Column, settings: PoolsConfig) -> tuple[Bools, Bools]:
    """The positive rows and the negative ones. Those that are no pool leave the ledger."""
    ledger, sizes = readings.ledger, readings.values
    (wanted,) = settings.positive.values()
    positive = holding(column, wanted)
    if (faulty := ledger.kept & ((sizes < 0) | (sizes % 1 > 0))).any():
        examples = readings.rows.examples(readings.rows[str(readings.roles.value)], faulty)
        raise InputError(
            f"A pool's size is a whole number of insects, but these are not:\n{examples}\n"
            "Correct them, or name another column in series.pools.size."
        )
    ledger.reopen("no_value")
    ledger.drop("no_size", np.isnan(sizes) | (positive & (sizes == 0)))
    ledger.drop("no_pool", sizes == 0)
    if settings.negative is None:
        negative = column.test(says_negative)
        _refuse_unexplained(column, ledger.kept, positive, negative, settings)
    else:
        negative = holding(column, settings.negative)
    if not (ledger.kept & (positive | negative)).any():
        raise InputError(
            f"None of the chosen rows of {readings.source.title} is a pool with a size above 0 and a result "
            f"in {column.name!r}. Check the file, and series.pools."
        )
    return positive, negative & ~positive


def _refuse_unexplained(
    column: Column, pools: Bools, positive: Bools, negative: Bools, given: PoolsConfig
) -> None:
    """A stray result is left out with a note. One that may be the positives or the negatives is a question."""
    others = column.folded.counts(
        pools & ~positive & ~negative & ~column.test(lambda text: _OPEN.search(fold(text)))
    )
    (wanted,) = given.positive.values()
    plain = list(column.folded.counts(pools & negative & ~positive))
    for text, count in others.items():
        if_positive = Answer("positive", {"series.pools.positive": {column.name: [*wanted, text]}})
        if_negative = Answer("negative", {"series.pools.negative": [*plain, text]})
        neither = Answer("neither, so they are left out", {"series.pools.negative": plain})
        if says_positive(text):
            answers = [if_positive, if_negative, neither]
        elif not plain or (count > MOST_UNEXPLAINED * pools.sum() and not is_missing(text)):
            answers = [if_negative, *[if_positive] * bool(text), neither]
        elif not (np.any(pools & positive) or is_missing(text)):
            answers = [if_positive, if_negative, neither]
        else:
            continue
        shown = repr(text) if text else "nothing"
        raise Question(f"{column.name!r} holds {shown} for {count:,} of the pools. What are they?", answers)
