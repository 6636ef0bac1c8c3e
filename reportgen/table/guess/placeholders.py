"""Find zeros that stand for a reading that was never taken."""

import re

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.questions import Answer, Question
from reportgen.table.cells import fold, is_missing
from reportgen.table.columns import Column, Rows
from reportgen.table.filters import describe
from reportgen.table.guess.roles import Roles
from reportgen.table.guess.shape import SAMPLE_ROWS, depends, is_numeric, rough_numbers
from reportgen.table.guess.vocabulary import CATCH, EFFORT, is_identifier, mentions
from reportgen.table.keys import Keys
from reportgen.table.running import find_steps
from reportgen.table.spacing import day_numbers, weekday

YES_AND_NO = ({"y", "n"}, {"yes", "no"}, {"true", "false"}, {"t", "f"}, {"1", "0"})
_CAUGHT = "|".join(sorted(CATCH | {"specimens", "insects"}))
NOTHING_CAUGHT = re.compile(rf"(?i)|blank|none|nil|empty( trap)?|(nothing|(no|zero) ({_CAUGHT}))( \w+ed| caught)?")
TRUE_ZEROS = Answer("they are true zeros", {"series.sampled": {}})
FEWEST, MOST_STATES, GLIDE = 3, 8, 0.1


def refuse_zeros_of_a_status(keys: Keys, values: Floats, used: Ints, plain_sum: bool) -> None:
    """Stop if a column such as `status` or `sampled` has a label that only ever stands beside zeros.

    To a plain sum they matter only where a date has nothing else.
    """
    roles, zero = keys.roles, values[used] == 0
    settled = (*roles.by, *roles.where, *roles.exclude, *roles.covariates.values(), *roles.site, *roles.catch)
    for name in roles.labels if zero.sum() >= FEWEST else ():
        column = keys.rows[name].folded
        if name in settled or not 1 < len(column.texts) <= MOST_STATES:
            continue
        counts, zeros = column.counts(used), column.counts(used[zero])
        only_zeros = [text for text, count in counts.items() if zeros.get(text) == count >= FEWEST]
        labels = [text for text in only_zeros if not (text and NOTHING_CAUGHT.fullmatch(text))]
        marked = np.isin(column.codes[used], [column.texts.index(text) for text in labels])
        if plain_sum and np.isin(keys.moment[used][marked], keys.moment[used][~marked]).all():
            continue
        if marked.any() and not marked.all() and _is_status(keys, column, used, marked, zero):
            raise Question(
                f"All {marked.sum():,} rows with {describe(name, tuple(labels))} have {roles.value} = 0. "
                f"The first is {keys.rows.place(used[marked][0])}.",
                # A column that can say that nothing was caught may say it in other words too.
                [_not_sampled(name, labels, counts), TRUE_ZEROS][:: 1 if labels == only_zeros else -1],
            )


def _not_sampled(name: str, labels: list[str], counts: dict[str, int]) -> Answer:
    rest = [text for text in counts if text not in labels]
    if len(rest) == 1:
        return Answer("they were not sampled", {"series.sampled": {name: rest[0]}})
    return Answer("they were not sampled", {f"series.exclude.{name}": labels})


def _is_status(keys: Keys, column: Column, used: Ints, marked: Bools, zero: Bools) -> bool:
    """A status has one usual state, or says yes or no. It is neither a place nor a part of the calendar."""
    visits = keys.visit[used]
    # A species that was absent where another was caught was looked for.
    if keys.roles.species and np.isin(visits[marked], visits[~zero]).mean() > 0.5:
        return False
    if {
        fold(text) for text in column.texts if not is_missing(text)
    } in YES_AND_NO and 2 * marked.sum() > zero.sum():
        return True
    if zero[~marked].mean() ** marked.sum() > 0.01 or np.bincount(column.codes[used]).max() < 0.6 * len(used):
        return False
    times = keys.times[used]
    months = times.astype("datetime64[M]").view(np.int64)
    calendar = (weekday(day_numbers(times)), months % 12, months // 12 + 1970)
    others = keys.numbered(*keys.of(*(name for name in keys.shape.dimensions if name != column.name)))[used]
    return not any(depends(marked, [codes]) for codes in (*calendar, others, keys.site[used]))


def refuse_zeros_without_effort(preview: Rows, roles: Roles, values: Floats, level: bool) -> None:
    """Stop if zeros stand far below every other value and either nothing was measured or a level cannot be nil."""
    name, others = str(roles.value), values[values > 0]
    if (values == 0).sum() < FEWEST or len(others) < 10 or (values < 0).any() or (others == 1).all():
        return
    if others.min() < 0.02 * np.median(others) or others.min() <= 1 == _smallest_step(others):
        return
    zero = rough_numbers(preview[name]) == 0
    columns = [
        one
        for one in preview.columns.values()
        if one.name not in (name, *roles.date) and not is_identifier(one.name)
    ]
    numbers = {one.name: rough_numbers(one) for one in columns[:60] if is_numeric(one) and len(one.texts) > 2}
    alike = [other for other, found in numbers.items() if zero.any() and ((found == 0) == zero).all()]
    silent = not any(np.nan_to_num(found[zero]).any() for found in numbers.values())
    no_effort = any(mentions(other, EFFORT) for other in alike)
    # A share whose numerator alone is nil is a true zero.
    if no_effort or (level and (silent if alike else others.min() > 0.3 * np.median(others))):
        texts = list(preview[name].counts(zero)) or ["0"]
        beside = f", and so is {alike[-1]!r} in just those rows" if alike else ""
        raise Question(
            f"{name!r} is 0 in {(values == 0).sum():,} rows{beside}, but otherwise never under {others.min():g}.",
            [Answer("nothing was measured there", {f"series.exclude.{name}": texts}), TRUE_ZEROS],
        )


def refuse_holes(keys: Keys, values: Floats, used: Ints) -> None:
    """Stop if a measure that moves by a few percent at a time drops to nothing and comes back where it was."""
    zero = values[used] == 0
    if not keys.shape.keyed or zero.sum() < FEWEST or (~zero).sum() < 30 or (values[used] < 0).any():
        return
    steps = find_steps(keys, values, used[~zero], SAMPLE_ROWS)
    moves = abs(steps.change / steps.values)[~steps.first]
    if len(np.unique(steps.values)) > 20 and len(moves) and np.quantile(moves, 0.98) < GLIDE:
        name = str(keys.roles.value)
        texts = list(keys.rows[name].counts(used[zero]))
        raise Question(
            f"{name!r} is 0 in {zero.sum():,} rows, but otherwise changes little from one date to the next. "
            f"The first is {keys.rows.place(used[zero][0])}.",
            [Answer("nothing was measured there", {f"series.exclude.{name}": texts}), TRUE_ZEROS],
        )


def refuse_padding(keys: Keys, values: Floats, used: Ints) -> None:
    """Stop if a record that was never nil ends in zeros without tapering off, as a table laid out ahead does."""
    if not keys.shape.keyed or (values[used] != 0).all():
        return
    times, date = np.unique(keys.times[used], return_inverse=True)
    totals = np.bincount(date, abs(values[used]))
    end = int(totals.argmin())
    if totals[end:].any() or len(totals) - end < FEWEST or end < 10:
        return
    fractions = (values[used] % 1).any()
    if totals[end - FEWEST : end].min() >= max(0.2 * np.median(totals[:end]), 0 if fractions else 10):
        name, last = str(keys.roles.value), str(times[end - 1].astype("datetime64[D]"))
        zeros = used[values[used] == 0]
        # Unlike `end`, leaving out zeros does not hold back the figures that are still to come.
        only_there = keys.times[zeros].min() == times[end]
        without = (
            {f"series.exclude.{name}": list(keys.rows[name].counts(zeros))} if only_there else {"series.end": last}
        )
        raise Question(
            f"{name!r} is 0 on all {len(totals) - end:,} dates after {last}, and on none before.",
            [Answer("nothing was measured there", without), TRUE_ZEROS],
        )


def refuse_blank_visits(keys: Keys, values: Floats, used: Ints) -> None:
    """In a table without zeros, a visit's one row with neither species nor catch is often an empty trap."""
    blank, catch = np.isnan(values[used]), keys.rows[str(keys.roles.value)]
    if blank.sum() < FEWEST or (values[used] == 0).any():
        return
    alone = (np.bincount(keys.visit[used]) == 1)[keys.visit[used]]
    if (alone & keys.rows[keys.roles.species[0]].test(is_missing)[used])[blank].all():
        zeros = {"series.replace": dict.fromkeys(catch.counts(used[blank]), 0)}
        raise Question(
            f"{blank.sum():,} collections have neither a species nor a {catch.name!r}, and no row has a zero. "
            f"The first is {keys.rows.place(used[blank][0])}.",
            [Answer("those traps were empty", zeros), Answer("their catch is not known", {"series.sampled": {}})],
        )


def _smallest_step(values: Floats) -> float:
    return float(np.diff(np.unique(values)).min(initial=np.inf))


def find_no_catch(keys: Keys, values: Floats, used: Ints, asked: bool) -> Bools:
    """The rows whose `species` is a word on the trap: it never has a catch, and never a row beside it."""
    column = keys.rows[keys.roles.species[0]].folded
    codes, size = column.codes[used], len(column.texts)
    alone = (np.bincount(keys.visit[used]) == 1)[keys.visit[used]]
    zero, rows = values[used] == 0, np.bincount(codes, None, size)
    never = (rows > 0) & (np.bincount(codes, ~zero, size) == 0) & (np.bincount(codes, alone, size) >= 0.8 * rows)
    # Where species have zeros too, a rare species looks just the same.
    if never[codes].all() or zero[~never[codes]].mean() > 0.01:
        return np.zeros(len(values), bool)
    labels = [column.texts[code] for code in np.flatnonzero(never)]
    failed = sorted(text for text in labels if not NOTHING_CAUGHT.fullmatch(text))
    if failed and not asked:
        raise Question(
            f"The rows with {describe(column.name, tuple(failed))} never have a catch, and look like no species.",
            [
                Answer("those traps failed, and are no effort", {f"series.exclude.{column.name}": failed}),
                Answer("those traps worked, and were empty", {"series.sampled": {}}),
            ],
        )
    return never[column.codes]
