"""Pools that have several rows: one for each virus, or one for each time that they were tested or exported."""

import numpy as np

from reportgen.arrays import Bools, Ints
from reportgen.config.series import PoolsConfig
from reportgen.questions import Answer, Question
from reportgen.series.pools.results import says_negative
from reportgen.table.cells import is_missing, name_key
from reportgen.table.columns import Rows, combine, count_distinct
from reportgen.table.guess.roles import Roles
from reportgen.table.guess.vocabulary import ILLNESS, is_identifier, mentions, words
from reportgen.table.readings import Readings

TARGET = ILLNESS | {"viruses", "target", "analyte", "arbovirus"}
POOL = frozenset({"pool", "vial", "tube", "accession"})
MOST_TARGETS = 20
NEARLY_ALL = 0.95
SYSTEMATIC = 0.2
"""The share of the rows from which a pool's second label is the table's layout, and no slip."""


def find_pool_id(rows: Rows, roles: Roles) -> str | None:
    """A column whose rows, where they share a text, share a date and a size too."""
    size = rows[str(roles.value)]
    used = ~size.test(lambda text: is_missing(text) or text == "0")
    named = [name for name in rows.columns if is_identifier(name) or mentions(name, POOL)]
    for name in sorted(named, key=lambda name: not names_a_pool(name)):
        own = np.flatnonzero(used & ~rows[name].test(is_missing))
        codes = [rows[column].codes[own] for column in (name, *roles.date, size.name)]
        ids, pools = count_distinct(codes[:1], len(own)), count_distinct(codes, len(own))
        many = MOST_TARGETS * ids > used.sum() and name not in (*roles.date, *roles.site, size.name)
        if many and pools - ids <= (1 - NEARLY_ALL) * (len(own) - ids):
            return name
    return None


def names_a_pool(name: str) -> bool:
    """Another id may be a collection's, whose pools can all be of one size."""
    return mentions(name, POOL) or words(name) == ("id",)


def _pools(readings: Readings, pool_id: str | None, rows: Ints) -> Ints:
    """A number for each pool, as far as the table tells them apart."""
    keys = readings.keys
    names = [*readings.roles.catch, str(readings.roles.value), *filter(None, [pool_id])]
    return combine([codes[rows] for codes in (keys.moment, keys.site, *keys.of(*names))], len(rows))[0]


def find_viruses(
    readings: Readings, pool_id: str | None, positive: Bools, negative: Bools, settings: PoolsConfig
) -> tuple[str, ...]:
    """The columns that are called so, or under several of whose labels the same pools are listed."""
    rows, roles = np.flatnonzero(readings.ledger.kept & (positive | negative)), readings.roles
    pool, found = _pools(readings, pool_id, rows), []
    for name in roles.labels:
        column = readings.rows[name].folded
        labels, named = len(column.counts(rows)), mentions(name, TARGET)
        if name in (*roles.site, *roles.catch) or not 1 < labels <= MOST_TARGETS:
            continue
        hits, misses = (list(column.counts(rows[some[rows]])) for some in (positive, negative))
        if name_key(name) in map(name_key, settings.positive):
            continue
        if len(misses) == 1 and misses[0] not in hits and (is_missing(misses[0]) or says_negative(misses[0])):
            _refuse_several_finds(name, hits if named else [], misses, settings)
        elif named or _repeats_pools(pool, column.codes[rows], labels, bool(pool_id)):
            found.append(name)
    return tuple(sorted(found, key=lambda name: not mentions(name, TARGET)))


def _refuse_several_finds(name: str, hits: list[str], misses: list[str], settings: PoolsConfig) -> None:
    """A column that is filled only for positive pools says what was found in them."""
    if len(hits) > 1:
        given = settings.model_dump(exclude_unset=True)
        choices = (
            (text, {"positive": {name: text}, "negative": [*misses, *(one for one in hits if one != text)]})
            for text in hits
        )
        raise Question(
            f"The positive pools hold several {name!r}, which have no infection rate in common.",
            [Answer(f"only {text}", {"series.pools": given | keys}) for text, keys in choices],
        )


def _repeats_pools(pool: Ints, codes: np.ndarray, labels: int, by_id: bool) -> bool:
    """Without an id, two pools may look alike by chance, but not nearly all of them, once for every label."""
    cell, examples = combine([pool, codes], len(pool))
    kinds = np.bincount(pool[examples])[pool]
    if by_id:
        return bool(np.mean(kinds > 1) >= SYSTEMATIC)
    return bool(np.mean(np.bincount(cell)[cell] * labels == np.bincount(pool)[pool]) >= NEARLY_ALL)


def listed_again(
    readings: Readings, pool_id: str, viruses: tuple[str, ...], positive: Bools, negative: Bools
) -> Bools:
    """Of a pool's rows for one virus, the last file's counts: its positive, or else its negative one."""
    rows = np.flatnonzero(readings.ledger.kept & ~readings.rows[pool_id].test(is_missing))
    again = np.zeros(len(positive), bool)
    if len(rows):
        labels = (codes[rows] for codes in readings.keys.of(*viruses))
        test = combine([_pools(readings, pool_id, rows), *labels], len(rows))[0]
        order = np.lexsort((positive[rows], readings.rows.file[rows], (positive | negative)[rows], test))
        again[rows[order[:-1]]] = np.diff(test[order]) == 0
    return again


def refuse_several_viruses(readings: Readings, viruses: tuple[str, ...], rows: Ints) -> None:
    for name in viruses:
        if len(counts := readings.rows[name].folded.counts(rows)) > 1:
            answers = [
                Answer(f"only {text or 'the unlabelled'}", {f"series.where.{name}": text}) for text in counts
            ]
            each = Answer("a report for each", {"series.by": [*readings.roles.by, name]})
            raise Question(
                f"The pools were tested for several {name!r}, which have no infection rate in common.",
                answers + [each] * (name not in readings.roles.by),
            )
