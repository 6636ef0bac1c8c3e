"""Notice a label that stops as another begins, as when an export respells `flu` as `Influenza`."""

from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from reportgen.arrays import Ints
from reportgen.config.series import SeriesConfig
from reportgen.questions import Answer, Question
from reportgen.table.cells import fold, is_figure, is_missing, name_key
from reportgen.table.columns import Column
from reportgen.table.filters import holding
from reportgen.table.guess.shape import depends, spread_texts
from reportgen.table.guess.vocabulary import DATE, mentions
from reportgen.table.keys import Keys

SURPRISING = 0.05
RECENT = 30
"""The dates by which a label's habits are judged."""
MOST_LABELS = 200


def refuse_respelt_labels(keys: Keys, used: Ints, settings: SeriesConfig, absent_is_zero: bool) -> None:
    """`absent_is_zero` says whether the time without a label would pass for zeros, and not just for a gap."""
    roles = keys.roles
    for name in dict.fromkeys([*roles.where, *roles.exclude, *(roles.by if absent_is_zero else ())]):
        column = keys.rows[name].folded
        if name in (*roles.date, roles.value) or not len(used) or _names_times(column, keys.moment, used):
            continue
        time = np.unique(keys.times[used], return_inverse=True)[1]
        lives = pd.Series(time).groupby(column.codes[used]).agg(["min", "max"])
        settled = [
            text for key, some in settings.respell.items() if name_key(key) == name_key(name) for text in some
        ]
        labels = Column("", np.arange(len(column.texts), dtype=np.int32), column.texts)
        lives = lives[~(holding(labels, settled) | labels.test(is_missing))[lives.index]]
        chosen = holding(labels, roles.where.get(name) or roles.exclude.get(name) or ())
        ended, begun = lives[lives["max"] < time.max()], lives[lives["min"] > 0]
        for old in ended.index[chosen[ended.index] | absent_is_zero][:MOST_LABELS]:
            apart = chosen[begun.index] != chosen[old] if name not in roles.by else begun.index != old
            following = begun[apart & (begun["min"] >= ended["max"][old])].nsmallest(3, "min")
            for new in following.index:
                if _succeeds(column, time, column.codes[used], old, new, by_name_only=name in roles.exclude):
                    raise _which_label(keys, column, used, old, new)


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
    return not numbered and len(one) > 2 and (one in other or SequenceMatcher(None, one, other).ratio() > 0.85)


def _which_label(keys: Keys, column: Column, used: Ints, old: int, new: int) -> Question:
    name, roles = column.name, keys.roles
    was, now = column.texts[old], column.texts[new]
    last = keys.times[used][column.codes[used] == old].max().astype("datetime64[D]")
    same = {f"series.respell.{name}": {now: was}}
    for key, conditions in (("where", roles.where), ("exclude", roles.exclude)):
        if name in conditions and name not in roles.by:
            same = {f"series.{key}.{name}": list(dict.fromkeys([*conditions[name], was, now]))}  # type: ignore[dict-item]
    return Question(
        f"In {name!r}, {was!r} stops on {last}, just as {now!r} begins.",
        [Answer("they are the same", same), Answer("they are different", {f"series.respell.{name}": {now: now}})],
    )
