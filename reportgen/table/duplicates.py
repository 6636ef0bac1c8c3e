"""Find rows that are present twice: in two datasets, or within one."""

import numpy as np
import pandas as pd

from reportgen.arrays import Bools, Floats, Ints
from reportgen.errors import InputError
from reportgen.questions import setting
from reportgen.table.columns import combine, count_distinct
from reportgen.table.keys import Keys

MOSTLY = 0.7
"""Files that agree in this share of their overlap are two exports of one record."""


def identity(keys: Keys, values: Floats, rows: Ints, trap: bool) -> list[Ints]:
    """Codes that are equal for rows with the same collection, taxon, sex, stage, group and value."""
    roles = keys.roles
    names = [*roles.species, *roles.sex_and_stage, *(() if trap else roles.labels)]
    labels = [codes[rows] for codes in keys.of(*names)]
    labels += [keys.rows[name].codes[rows] for name in roles.by if name not in (*roles.dataset, *names)]
    return [keys.visit[rows], *labels, pd.factorize(values[rows])[0] + 1]


def repeated_elsewhere(keys: Keys, values: Floats, kept: Bools, trap: bool) -> Bools:
    """Rows that an earlier dataset also holds. A row that one dataset holds twice still counts twice."""
    repeated = np.zeros(len(kept), bool)
    if any(name in keys.roles.dataset for name in keys.roles.by):
        return repeated
    rows = np.flatnonzero(kept)
    # Only a visit that two datasets share can hold such a row: its first dataset is not its last.
    first, last = np.full((2, keys.visit.max() + 1), [[keys.dataset.max()], [0]])
    np.minimum.at(first, keys.visit[rows], keys.dataset[rows])
    np.maximum.at(last, keys.visit[rows], keys.dataset[rows])
    rows = rows[(first < last)[keys.visit[rows]]]
    if not len(rows):
        return repeated
    rows = rows[np.argsort(keys.dataset[rows], kind="stable")]
    alike = combine(identity(keys, values, rows, trap), len(rows))[0]
    table = pd.DataFrame({"row": alike, "dataset": keys.dataset[rows]})
    table["copy"] = table.groupby(["row", "dataset"], sort=False).cumcount()
    again = table.duplicated(["row", "copy"]).to_numpy()
    if not trap:
        again = again & _is_overlap(keys, values, rows, again, keys.dataset[rows] > first[keys.visit[rows]])
    repeated[rows[again]] = True
    return repeated


def _is_overlap(keys: Keys, values: Floats, rows: Ints, again: Bools, later: Bools) -> Bools:
    """Outside trap data, two shops may sell the same by chance. A file overlaps earlier ones only if
    it is a copy, or if every row on their shared dates agrees and some of the values differ from each other."""
    dataset = keys.dataset[rows]
    hashes = [file.sha256 for file in keys.rows.files]
    copies = np.array([digest in hashes[:at] for at, digest in enumerate(hashes)])[keys.rows.file[rows]]
    table = pd.DataFrame({"again": again, "value": values[rows], "dataset": dataset})[later].groupby("dataset")
    telling = table["value"].nunique() > 2 if keys.roles.value else table["again"].size() > 20
    agreeing = table["again"].all() & telling
    revised = telling & ~agreeing & (table["again"].mean() >= MOSTLY)
    if revised.any():
        differing = rows[later & ~again & np.isin(dataset, revised.index[revised])]
        raise InputError(
            f"The files overlap, and agree there but for {len(differing):,} of their rows, such as "
            f"{keys.rows.place(differing.min())}. Choose one:\n"
            f"  a later file revises the earlier: {setting('series.duplicates', 'latest')}\n"
            f"  they are separate counts, to be added: {setting('series.duplicates', 'keep')}"
        )
    return copies | np.isin(dataset, agreeing.index[agreeing])


def superseded(keys: Keys, kept: Bools) -> Bools:
    """Rows whose date, site and method a later file or dataset has too."""
    last = np.zeros(keys.visit.max() + 1, np.int64)
    np.maximum.at(last, keys.visit[kept], keys.dataset[kept])
    return keys.dataset < last[keys.visit]


def repeats_within(keys: Keys, values: Floats, rows: Ints, trap: bool) -> int:
    """How many of these rows repeat another of the same dataset."""
    return len(rows) - count_distinct([*identity(keys, values, rows, trap), keys.dataset[rows]], len(rows))
