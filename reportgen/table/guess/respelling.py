"""Notice a label that stops as another begins, as when an export respells `flu` as `Influenza`."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from reportgen.arrays import Bools, Floats, Ints
from reportgen.config.series import SeriesConfig
from reportgen.questions import Answer, Question
from reportgen.table.cells import fold, is_figure, is_missing, name_key
from reportgen.table.columns import Column
from reportgen.table.filters import holding
from reportgen.table.guess.shape import depends, spread_texts
from reportgen.table.guess.vocabulary import DATE, mentions, words
from reportgen.table.keys import Keys
from reportgen.table.running import Steps, find_steps

SURPRISING = 0.05
RECENT = 30
"""The dates by which a label's habits are judged."""
MOST_LABELS, MOST_HEIRS = 200, 3
SMALLEST_TOTAL = 50
"""Smaller totals are alike by chance."""


def refuse_respelt_labels(keys: Keys, used: Ints, settings: SeriesConfig, absent_is_zero: bool) -> None:
    """`absent_is_zero` says whether the time without a label would pass for zeros, and not just for a gap."""
    roles = keys.roles
    for name in dict.fromkeys([*roles.where, *roles.exclude, *(roles.by if absent_is_zero else ())]):
        column = keys.rows[name].folded
        if name in (*roles.date, roles.value) or not len(used) or _names_times(column, keys.moment, used):
            continue
        time = np.unique(keys.times[used], return_inverse=True)[1]
        lives = pd.Series(time).groupby(column.codes[used]).agg(["min", "max"])
        labels = Column("", np.arange(len(column.texts), dtype=np.int32), column.texts)
        settled = holding(labels, list(_spellings(settings, name)))
        lives = lives[~labels.test(is_missing)[lives.index]]
        chosen = holding(labels, roles.where.get(name) or roles.exclude.get(name) or ())
        ended, begun = lives[lives["max"] < time.max()], lives[lives["min"] > 0]
        codes, by_name_only = column.codes[used], name in roles.exclude
        for old in ended.index[(chosen[ended.index] | absent_is_zero) & ~settled[ended.index]][:MOST_LABELS]:
            answered = settled | ((chosen == chosen[old]) & chosen & (name not in roles.by))
            apart = answered | (chosen != chosen[old]) | (name in roles.by)
            following = begun[apart[begun.index] & (begun.index != old) & (begun["min"] >= ended["max"][old])]
            likeliest = _likeliest(column, old, following.nsmallest(RECENT, "min").index, answered)
            heirs = [new for new in likeliest if _succeeds(column, time, codes, old, new, by_name_only)]
            if heirs and not answered[heirs[0]]:
                alone = _alike(column.texts[old], column.texts[heirs[0]])
                raise _which_label(keys, column, used, old, heirs[: 1 if alone else None], settings)
            # A label goes on under one other at most, and that one continues no second.
            begun = begun.drop(heirs[:1])


def _likeliest(column: Column, old: int, begun: Iterable[int], answered: Bools) -> list[int]:
    """Of the labels that begin together, those most like this one, or that the config has already ruled on."""

    def likeness(new: int) -> tuple[bool, bool, float]:
        was, now = column.texts[old], column.texts[new]
        return _alike(was, now), bool(answered[new]), SequenceMatcher(None, fold(was), fold(now)).ratio()

    return sorted(begun, key=likeness, reverse=True)[:MOST_HEIRS]


def _spellings(settings: SeriesConfig, name: str) -> dict[str, str]:
    given = (some for key, some in settings.respell.items() if name_key(key) == name_key(name))
    return {text: spelling for some in given for text, spelling in some.items()}


def refuse_totals_that_change_label(keys: Keys, values: Floats, used: Ints, settings: SeriesConfig) -> None:
    """A running total that goes on under another label would have its steps counted twice, or lost."""
    if len(keys.shape.dimensions) != 1 or not keys.shape.keyed:
        return
    column = keys.rows[keys.shape.dimensions[0]].folded
    given, same = _spellings(settings, column.name), dict[str, str]()
    for old, new in _handed_on(keys, find_steps(keys, values, used)):
        if fold(column.at(new)) not in map(fold, given):
            same[column.at(new)] = same.get(column.at(old), column.at(old))
    if same:
        key, pairs = f"series.respell.{column.name}", (f"{new!r} from {old!r}" for new, old in same.items())
        raise Question(
            f"In {column.name!r}, the running total seems to go on under another label: {', '.join(pairs)}.",
            [
                Answer("they are the same", {key: given | same}),
                Answer("they are different", {key: given | {new: new for new in same}}),
            ],
        )


def _handed_on(keys: Keys, steps: Steps) -> Iterator[tuple[int, int]]:
    """A unit's row before a pause, and the first row of another that begins just then, and at its height."""
    time = np.unique(keys.times[steps.rows], return_inverse=True)[1]
    largest = steps.largest(~steps.first)[np.cumsum(steps.first) - 1]
    pausing = np.flatnonzero(np.roll(steps.first, -1) | (np.roll(time, -1) > time + 1))
    begun = np.flatnonzero(steps.first & (time > 0) & (steps.values >= SMALLEST_TOTAL))
    for new in begun[np.argsort(time[begun], kind="stable")][:MOST_LABELS]:
        old = pausing[time[pausing] == time[new] - 1]
        rise = steps.values[new] - steps.values[old]
        old = old[(rise >= 0) & (rise <= np.minimum(2 * largest[old], 0.2 * steps.values[old]))]
        if len(old) == 1:
            yield steps.rows[old[0]], steps.rows[new]


def _names_times(column: Column, moment: Ints, used: Ints) -> bool:
    """Years, seasons and phases are meant to follow one another."""
    if all(map(is_figure, spread_texts(column))) and mentions(column.name, DATE):
        return True
    return len(column.texts) > 2 and depends(column.codes[used], [moment[used]])


def _succeeds(column: Column, time: Ints, codes: np.ndarray, old: int, new: int, by_name_only: bool) -> bool:
    before, after = time[codes == old], time[codes == new]
    last, since = before.max(), time.max() - before.max()
    seen = np.unique(before)[-RECENT:]
    if len(seen) < 3 or after.max() == last or after.min() - last > 2 * np.diff(seen).max() + 1:
        return False
    then, now = (time >= seen[0]) & (time <= last), time > last
    share_of_dates, share_of_rows = (len(seen) - 1) / (last - seen[0]), np.mean(codes[then] == old)
    if _alike(column.texts[old], column.texts[new]):
        return True
    silence = min((1 - share_of_dates) ** since, (1 - share_of_rows) ** now.sum())
    soon = now & (time <= last + RECENT)
    return not by_name_only and silence < SURPRISING and np.mean(codes[soon] == new) / share_of_rows > 0.25


def _alike(one: str, other: str) -> bool:
    one, other = sorted((fold(one), fold(other)), key=len)
    numbered = any(map(str.isdigit, one + other))
    shortened = one in other or one == "".join(word[0] for word in words(other))
    return not numbered and len(one) > 2 and (shortened or SequenceMatcher(None, one, other).ratio() > 0.85)


def _which_label(
    keys: Keys, column: Column, used: Ints, old: int, heirs: list[int], settings: SeriesConfig
) -> Question:
    name, roles, given = column.name, keys.roles, _spellings(settings, column.name)
    was, others = column.texts[old], [column.texts[new] for new in heirs]
    last = keys.times[used][column.codes[used] == old].max().astype("datetime64[D]")

    def same(now: str) -> dict[str, object]:
        for key, conditions in (("exclude", roles.exclude), ("where", roles.where)):
            if name in conditions and name not in roles.by:
                return {f"series.{key}.{name}": list(dict.fromkeys([*conditions[name], was, now]))}
        return {f"series.respell.{name}": given | {now: was}}

    answers = [Answer(f"it is now {now!r}" if others[1:] else "they are the same", same(now)) for now in others]
    begin = f"{others[0]!r} and others begin" if others[1:] else f"{others[0]!r} begins"
    return Question(
        f"In {name!r}, {was!r} stops on {last}, just as {begin}.",
        [*answers, Answer("they are different", {f"series.respell.{name}": given | {others[0]: others[0]}})],
    )
