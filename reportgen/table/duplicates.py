"""Find rows that are present twice: in two datasets, or within one."""

import numpy as np
import pandas as pd

from reportgen.arrays import Bools, Floats, Ints
from reportgen.questions import Answer, Question
from reportgen.table.columns import combine, count_distinct, one_for_each
from reportgen.table.guess.shape import sample_moments
from reportgen.table.keys import Keys

MOSTLY = 0.7
"""Lists of events that agree in this share of their overlap may be two exports of one record."""
FEWEST_FIGURES = 8
SIDE_BY_SIDE = 10
"""Files that differ on fewer shared rows than this may be one export and its revision."""


def identity(keys: Keys, values: Floats, rows: Ints, trap: bool) -> list[Ints]:
    """Codes that are equal for rows with the same collection, taxon, sex, stage, group and value."""
    roles = keys.roles
    names = [*roles.species, *roles.catch, *(() if trap else (*keys.shape.dimensions, *_own_names(keys)))]
    labels = [
        codes[rows]
        for codes in keys.of(*(name for name in dict.fromkeys(names) if len(keys.rows[name].texts) > 1))
    ]
    labels += [keys.rows[name].codes[rows] for name in roles.by if name not in (*roles.dataset, *names)]
    return [keys.visit[rows], *labels, pd.factorize(values[rows])[0] + 1]


def repeated_elsewhere(keys: Keys, values: Floats, kept: Bools, trap: bool) -> Bools:
    """Rows that an earlier dataset also holds. A row that one dataset holds twice still counts twice."""
    repeated = np.zeros(len(kept), bool)
    if any(name in keys.roles.dataset for name in keys.roles.by):
        return repeated
    # Only a visit that two datasets share can hold such a row.
    datasets = np.bincount(keys.visit[one_for_each([keys.visit, keys.dataset], kept)])
    rows = np.flatnonzero(kept & np.isin(keys.visit, np.flatnonzero(datasets > 1)))
    if not len(rows):
        return repeated
    rows = rows[np.argsort(keys.dataset[rows], kind="stable")]
    alike = combine(identity(keys, values, rows, trap), len(rows))[0]
    table = pd.DataFrame({"row": alike, "dataset": keys.dataset[rows]})
    table["copy"] = table.groupby(["row", "dataset"], sort=False).cumcount()
    again = table.duplicated(["row", "copy"]).to_numpy()
    if not trap:
        again = again & _is_overlap(keys, values, rows, again)
    repeated[rows[again]] = True
    return repeated


def _is_overlap(keys: Keys, values: Floats, rows: Ints, again: Bools) -> Bools:
    """Outside trap data, a file either repeats earlier ones where they meet, or counts something else, such as
    another shop. Where it does neither plainly, that is a question."""
    dataset, cell = keys.dataset[rows], _cells(keys)[rows]
    table = pd.DataFrame({"again": again, "value": values[rows], "dataset": dataset, "cell": cell})
    overlaps = np.zeros(len(rows), bool)
    for _, own in table[dataset > table.groupby("cell")["dataset"].transform("min")].groupby("dataset"):
        earlier = table[(table["dataset"] < own["dataset"].min()) & table["cell"].isin(own["cell"])]
        earlier = earlier[earlier["dataset"] == earlier.groupby("cell")["dataset"].transform("max")]
        if own["again"].all() and (len(own) == len(earlier) or _own_names(keys)) and _is_telling(keys, own):
            overlaps[own.index] = True
        elif not _are_separate(keys, own, earlier):
            differing = rows[own.index[~own["again"]]] if not own["again"].all() else rows[own.index]
            raise Question(
                f"The files overlap on {len(np.unique(keys.moment[rows[own.index]])):,} of their dates, and "
                f"{own['again'].sum():,} of the {len(own):,} rows there are the same in both. "
                f"See {keys.rows.place(differing.min())}.",
                [
                    Answer("a later file revises the earlier", {"series.duplicates": "latest"}),
                    Answer("they are separate counts, to be added", {"series.duplicates": "keep"}),
                ],
            )
    return overlaps


def _cells(keys: Keys) -> Ints:
    """What two exports of one record would both have: a date and a unit, or in a list of events just a date."""
    return keys.numbered(keys.visit, *([keys.unit] if keys.shape.keyed else keys.groups))


def _own_names(keys: Keys) -> list[str]:
    """In a list of events, the columns that name each. A row's number in its export does not."""
    columns = [] if keys.shape.keyed else [keys.rows[name] for name in keys.roles.ids]
    many = [column for column in columns if 4 * len(column.texts) > len(keys.rows)]
    return [
        one.name for one in many if count_distinct([one.codes, keys.moment], len(keys.rows)) < 1.1 * len(one.texts)
    ]


def _is_telling(keys: Keys, own: pd.DataFrame) -> bool:
    """Two clinics may each see one patient on a day. Rows with values or names do not agree by chance."""
    return bool(
        _own_names(keys) or (keys.roles.value and (keys.shape.keyed or (own["value"] != 1).any())) or len(own) > 20
    )


def _are_separate(keys: Keys, own: pd.DataFrame, earlier: pd.DataFrame) -> bool:
    if not (keys.shape.keyed):
        matched = own["again"].sum() / min(len(own), len(earlier))
        return bool(matched == 0 if _own_names(keys) else matched < MOSTLY)
    mine, theirs = (some.groupby("cell")["value"].sum().to_numpy() for some in (own, earlier))
    telling = (mine != 0) | (theirs != 0)
    if len(mine) < SIDE_BY_SIDE or not telling.any() or np.mean((mine == theirs)[telling]) >= 0.3:
        return False
    # A revision of every figure still follows the old ones much more closely than they follow each other.
    apart = mine - theirs
    follows = np.median(abs(apart - np.median(apart))) <= 0.3 * np.median(abs(np.diff(theirs)))
    return not (follows and np.median(abs(apart)) < 0.1 * np.median(abs(theirs)))


def repeated_figures(keys: Keys, values: Floats, used: Bools) -> Bools:
    """A date's one figure, written again on each of its rows: the nation's beside each region's."""
    rows, repeated = np.flatnonzero(used), np.zeros(len(used), bool)

    def firsts(some: Ints, *more: Ints) -> Ints:
        return some[combine([*(codes[some] for codes in (keys.moment, *keys.groups)), *more], len(some))[1]]

    sample = sample_moments(keys.moment, rows)
    if not len(sample) or len(firsts(sample)) == len(sample):
        return repeated
    dates, figures = firsts(sample), firsts(sample, pd.factorize(values[sample])[0])
    again = np.setdiff1d(sample, figures)
    # Small counts from many traps also have few figures for their rows, but several on most dates.
    slips = min(0.02 * len(again), 0.2 * len(dates))
    if len(np.unique(values[again])) >= FEWEST_FIGURES and len(figures) - len(dates) <= slips:
        repeated[np.setdiff1d(rows, firsts(rows, pd.factorize(values[rows])[0]))] = True
    return repeated


def superseded(keys: Keys, kept: Bools, trap: bool) -> Bools:
    """Rows whose date and unit a later file has too, or in a table of one row for each, a later row."""
    cell, order = keys.visit if trap else _cells(keys), keys.dataset
    if keys.shape.keyed and not trap:
        order = order * (keys.rows.number.max() + 1) + keys.rows.number
    last = np.zeros(cell.max() + 1, np.int64)
    np.maximum.at(last, cell[kept], order[kept])
    return order < last[cell]


def repeats_within(keys: Keys, values: Floats, rows: Ints, trap: bool) -> int:
    """How many of these rows repeat another of the same dataset."""
    return len(rows) - count_distinct([*identity(keys, values, rows, trap), keys.dataset[rows]], len(rows))
