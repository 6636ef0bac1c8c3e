"""Whether the labels of a column are parts of one amount, so that their rows may be added unasked."""

import re

import numpy as np
import pandas as pd

from reportgen.arrays import Floats, Ints
from reportgen.calendars import DAY
from reportgen.table.columns import Rows, combine, count_distinct
from reportgen.table.guess.shape import depends, sample_moments, spread_texts
from reportgen.table.guess.territories import is_territory
from reportgen.table.guess.value_column import lists_individuals
from reportgen.table.guess.vocabulary import (
    ADJUSTED,
    ILLNESS,
    NEGATION,
    OUTCOME,
    PARTITION,
    PLACE,
    POPULATION,
    is_bare,
    lists_sales,
    mentions,
    words,
)
from reportgen.table.readings import Readings
from reportgen.table.sections import SECTION

MANY_LABELS, MOST_LABELS, FEWEST_DATES = 8, 200, 8
TOGETHER = 0.4
"""The rank correlation that a usual part has with the sum of the others."""


def are_parts(readings: Readings, name: str, rows: Ints) -> bool:
    """Regions are, but not people and horses, measles and mumps, or budget and actual."""
    keys, roles = readings.keys, readings.roles
    if name in (*roles.where, *roles.catch, *readings.totals.found) or not is_tabulated(readings, rows):
        return True
    if name == SECTION and readings.source.reshaped:
        return False
    others = [codes[rows] for codes in (keys.moment, *keys.of(*set(keys.shape.dimensions) - {name}))]
    # A source that changes within a period divides nothing.
    if depends(keys.of(name)[0][rows], others):
        return True
    labels = spread_texts(keys.rows[name])
    if (
        name in roles.site
        or mentions(name, PARTITION - ILLNESS)
        or _have_own_populations(readings.source.preview, name)
        or 2 * sum(is_territory(text) or not PLACE.isdisjoint(words(text)[-1:]) for text in labels) > len(labels)
        or (_are_opposites(labels) and _differ_in_size(_dates_by_labels(readings, name, rows)))
    ):
        return True
    # `sales` are sales under every label, but what a `count` counts may be just what the label says.
    if is_bare(readings.naming.text) or mentions(name, ILLNESS):
        return False
    table = _dates_by_labels(readings, name, rows)
    steady = np.isnan(table).mean() < 0.02
    return bool(steady and _are_numbered(labels)) or _move_together(table)


def is_panel(readings: Readings, rows: Ints) -> bool:
    """Whether the dates have a row for each of several labels. Sales that now and then share a minute have not."""
    keys = readings.keys
    return keys.shape.keyed and len(rows) >= 1.2 * count_distinct([keys.moment[rows]], len(rows))


def is_tabulated(readings: Readings, rows: Ints) -> bool:
    """Whether a row is the figure for its date and labels, however few have one, and not one sale among others."""
    if is_panel(readings, rows):
        return True
    keys, source = readings.keys, readings.source
    if keys.roles.one_row_a_case or lists_sales(source.names) or lists_individuals(source, keys.roles.date):
        return False
    rows = sample_moments(keys.moment, rows)
    days, date = np.unique(keys.times[rows].view(np.int64), return_inverse=True)
    cells, sizes = np.unique(keys.unit[rows] * (len(days) + 1) + date, return_counts=True)
    if (days % DAY).any() or not len(rows) or np.mean(sizes == 1) < 0.8:
        return False
    # Events that came so steadily as to be there on the next date too would often come in twos.
    followed = np.mean(np.diff(cells, append=-1) == 1) > 0.7
    counted = mentions(readings.naming.text, OUTCOME) and not (readings.values[rows] % 1).any()
    return bool(followed or counted)


def _are_opposites(labels: list[str]) -> bool:
    """`Member` and `Non-member` leave nothing out and share nothing. `Not adjusted` is one figure over again."""
    if len(labels) != 2 or any(mentions(label, ADJUSTED) for label in labels):
        return False
    plain, denied = sorted(("".join(words(label)) for label in labels), key=len)
    return any(denied.replace(word, "", 1) == plain for word in NEGATION)


def _differ_in_size(table: Floats) -> bool:
    """Two versions of one figure, as before and after an audit, come to much the same."""
    sizes = np.nansum(abs(table), 0)
    return bool(sizes.max() > 1.25 * sizes.min())


def _have_own_populations(preview: Rows, name: str) -> bool:
    """Places and ages do. Diseases, or budget and actual, would share one."""
    sizes = [
        one for one in preview.columns.values() if mentions(one.name, POPULATION) and "per" not in words(one.name)
    ]
    return any(
        count_distinct([one.codes, preview[name].codes], len(preview)) < 1.05 * len(one.texts) for one in sizes
    )


def _dates_by_labels(readings: Readings, name: str, rows: Ints) -> Floats:
    """For some of the dates and labels; NaN where a label has no row."""
    rows = sample_moments(readings.keys.moment, rows)
    date, label = (
        combine([codes[rows]], len(rows))[0] for codes in (readings.keys.moment, *readings.keys.of(name))
    )
    chosen = label % (label.max() // MOST_LABELS + 1) == 0
    sums = pd.Series(readings.values[rows][chosen]).groupby([date[chosen], label[chosen]]).sum()
    return np.asarray(sums.unstack(), float)


def _are_numbered(texts: list[str]) -> bool:
    """`Till 1` and `Till 2`, or `A` and `B`, are things of one kind."""
    return len({re.sub(r"\d+|\b[A-Z]\b", "#", text) for text in texts}) == 1


def _move_together(table: Floats) -> bool:
    """So many different quantities would not rise and fall as one, as the places of one epidemic do."""
    if table.shape[1] < MANY_LABELS or len(table) < FEWEST_DATES:
        return False
    own = pd.DataFrame(table)
    others = pd.DataFrame(np.nansum(table, 1)[:, None] - table)
    ranks = [(some := one.rank()) - some.mean() for one in (own, others)]
    spread = np.sqrt((ranks[0] ** 2).sum() * (ranks[1] ** 2).sum())
    return bool(((ranks[0] * ranks[1]).sum() / spread.where(spread > 0)).fillna(0).median() >= TOGETHER)
