"""Find a column that is the ratio of two others. Its rows are combined through those, never by their mean."""

from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.config.series import SeriesConfig
from reportgen.table.columns import Column, Rows
from reportgen.table.guess.shape import is_numeric, rough_numbers, spread_rows
from reportgen.table.guess.vocabulary import LEVEL, POSITIVE, RUNNING, TESTED, is_identifier, mentions, readable
from reportgen.table.readings import Readings

MULTIPLES = (1, 100, 1_000, 10_000, 100_000, 1_000_000)
MOST_COLUMNS, SAMPLE = 40, 60


def through_its_parts(readings: Readings, settings: SeriesConfig) -> dict[str, Any] | None:
    """The keys of `series` that give a ratio from its numerator and denominator, if the table has them."""
    name, kind = readings.roles.value, readings.nature.kind
    if not name or settings.per or settings.aggregate or kind in ("amount", "running_total"):
        return None
    if settings.kind == "level":
        return None
    label = settings.label or readable(readings.naming.text)
    if not (found := _find_parts(readings.source.preview, name, kind is None)):
        per = _whole_of_share(readings, name) if kind == "share" else None
        return per and {"value": name, "per": per, "kind": "share", "label": label}
    numerator, denominator, times, within = found
    return {
        "value": numerator,
        "per": {"column": denominator, "times": times},
        "kind": "share" if within and (kind == "share" or times == 100) else "amount",
        "label": label,
    }


def _find_parts(preview: Rows, name: str, whole_denominator: bool) -> tuple[str, str, int, bool] | None:
    """Sales are also takings over price, so without a name to go by the denominator must be a count."""
    rows = spread_rows(np.arange(len(preview)), 20 * SAMPLE)
    rows = spread_rows(rows[rough_numbers(preview[name], rows) > 0], SAMPLE)
    values = rough_numbers(preview[name], rows)
    if len(np.unique(values)) < 5 or (whole_denominator and not (values % 1).any()):
        return None
    columns = [column for column in preview.columns.values() if column.name != name and is_numeric(column)]
    columns = [column for column in columns if not is_identifier(column.name)]
    numbers = {column.name: rough_numbers(column, rows) for column in columns[:MOST_COLUMNS]}
    slack = _last_digit(preview[name], rows) + 1e-6 * values
    for denominator, below in numbers.items():
        if not np.mean(below > 0) >= 0.9 or (whole_denominator and (np.nan_to_num(below) % 1).any()):
            continue
        for numerator, above in numbers.items():
            ratio = above / np.where(below > 0, below, np.nan)
            for times in MULTIPLES if numerator != denominator else ():
                if np.mean(abs(times * ratio - values) <= slack) >= 0.9:
                    return numerator, denominator, times, not (ratio > 1).any()
    return None


def _whole_of_share(readings: Readings, name: str) -> dict[str, Any] | None:
    """The one column of which each share makes a whole number; failing that, the one that counts tests."""
    preview = readings.source.preview
    rows = spread_rows(np.flatnonzero(rough_numbers(preview[name]) > 0), 4 * SAMPLE)
    if not len(rows):
        return None
    times = whole_of(readings)
    shares, slack = rough_numbers(preview[name], rows) / times, _last_digit(preview[name], rows) / times
    proved, named = [], []
    for column in list(preview.columns.values())[:MOST_COLUMNS]:
        if column.name in (name, *readings.roles.date) or is_identifier(column.name) or not is_numeric(column):
            continue
        sizes = rough_numbers(column, rows)
        if np.mean(sizes > 0) < 0.98 or (np.nan_to_num(sizes) % 1).any() or len(np.unique(sizes)) < 3:
            continue
        fits, by_chance = abs(shares * sizes - np.rint(shares * sizes)) <= slack * sizes, 2 * slack * sizes
        telling = (by_chance < 0.5) & (shares < 1)
        if telling.sum() >= 12:
            proved += [column.name] * bool(fits[telling].mean() >= 0.95)
        elif mentions(column.name, TESTED) and not mentions(column.name, POSITIVE | RUNNING | LEVEL):
            named.append(column.name)
    found = proved or named
    return {"column": found[0], "times": times, "divided": True} if len(found) == 1 else None


def whole_of(readings: Readings) -> int:
    """What a share's values are out of."""
    largest = readings.values[readings.ledger.kept].max(initial=0)
    return 100 if "%" in readings.numbers.unit + readings.naming.text or largest > 1 else 1


def _last_digit(column: Column, rows: np.ndarray) -> Floats:
    """Closing zeros may have been dropped, and some years may have been rounded more than others."""
    decimals = np.array([len(column.at(row).replace(",", ".").rstrip("% ").partition(".")[2]) for row in rows])
    return 0.51 * 10.0 ** -np.maximum(decimals, np.quantile(decimals, 0.6, method="higher"))
