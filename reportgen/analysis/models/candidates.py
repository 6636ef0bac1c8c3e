"""The models that are fitted when the config names none."""

from itertools import product
from typing import Any

import numpy as np

from reportgen.analysis.models.design import Terms
from reportgen.analysis.regression import pseudo_inverse, side_by_side, standardised, varies
from reportgen.analysis.terms import lagged
from reportgen.arrays import Floats
from reportgen.calendars import Cycle
from reportgen.config.analysis import AnalysisConfig, ModelConfig

MOST_LAGS = 3
MOST_HARMONICS = 5
ROWS_A_TERM = 3
"""A default model has at least this many rows for each of its terms."""
ROWS_KEPT = 0.7
"""A lag beyond the first is tried only if this share of the rows has it."""
DUMMY_NAMES = {"month": "months", "quarter": "quarters"}

Part = tuple[str, dict[str, Any]]
"""Some terms: their name, and their keys of `ModelConfig`."""


def default_models(terms: Terms, settings: AnalysisConfig) -> dict[str, ModelConfig]:
    """Simplest first, so that the simpler model wins a tie."""
    series = terms.series
    cycle = series.cycle if series.cycle and series.cycle.name != "week" else None
    order, waves, weekday = _choose_orders(terms, cycle)
    trend: Part = ("trend", {"trend": "linear"})
    curve: Part = ("quadratic trend", {"trend": "quadratic"})
    memory = _memory(order)
    season: list[Part] = [("season", {"season": "harmonic", "harmonics": waves})] if waves else []
    season += [("weekday", {"weekday": True})] if weekday else []
    walk: Part = ("random walk with drift", {"trend": "linear", "arima": (0, 1, 0)})
    recipes = [[], [walk], [trend], [curve], [_memory(1)], [memory], [trend, memory]]
    recipes += [season, [trend, *season], [*season, memory], [trend, *season, memory], [curve, *season, memory]]
    if cycle and series.calendar.every in DUMMY_NAMES:
        dummies: Part = (DUMMY_NAMES[series.calendar.every], {"season": "dummies"})
        recipes += [[trend, dummies], [trend, dummies, memory]]
    if covariates := _covariates(terms, settings):
        recipes += [[*season, covariates], [*season, memory, covariates], [trend, *season, memory, covariates]]
    return {
        _name(recipe): ModelConfig(**{k: v for _, keys in recipe for k, v in keys.items()}) for recipe in recipes
    }


def _name(recipe: list[Part]) -> str:
    return " + ".join(name for name, _ in recipe) or "mean"


def _memory(order: int) -> Part:
    return f"AR({order})", {"lags": tuple(range(1, order + 1))}


def _covariates(terms: Terms, settings: AnalysisConfig) -> Part | None:
    names = [name for name, values in terms.series.covariates.items() if varies(values)]
    lags = {name: settings.covariate_lags.get(name) or (0,) for name in names}
    return ("covariates", {"covariates": lags}) if names else None


def _choose_orders(terms: Terms, cycle: Cycle | None) -> tuple[int, int, bool]:
    """The number of lags and of harmonics, and whether weekdays differ, chosen together by BIC beside a trend."""
    response, series = standardised(terms.response), terms.series
    known = ~np.isnan(response)
    rows, lags = known, list[Floats]()
    for lag in range(1, MOST_LAGS + 1):
        earlier = lagged(response, lag)
        if np.sum(rows & ~np.isnan(earlier)) < ROWS_KEPT * known.sum():
            break
        rows, lags = rows & ~np.isnan(earlier), [*lags, earlier]
    waves = list(terms.waves(cycle, min(MOST_HARMONICS, max(1, (cycle.slots - 1) // 2))).values()) if cycle else []
    weekly = any(seen.name == "week" for seen in series.cycles)
    days = [terms.weekday == day for day in np.flatnonzero(np.bincount(terms.weekday[rows]))[1:]] if weekly else []
    table = side_by_side(response, np.ones(len(rows)), standardised(terms.time), *lags, *waves, *days)
    table[~rows] = 0
    gram, n = table.T @ table, int(rows.sum())
    first_wave, first_day = 3 + len(lags), 3 + len(lags) + len(waves)

    def bic(choice: tuple[int, int, bool]) -> float:
        order, count, weekday = choice
        used = [*range(1, 3 + min(order, len(lags))), *range(first_wave, min(first_wave + 2 * count, first_day))]
        used += range(first_day, len(gram)) if weekday else []
        inverse, rank = pseudo_inverse(gram[np.ix_(used, used)])
        if rank < len(used) or n < ROWS_A_TERM * rank:
            return np.inf
        return float(
            n * np.log(max(gram[0, 0] - gram[0, used] @ inverse @ gram[0, used], 1e-12 * n)) + rank * np.log(n)
        )

    counts = range(1, (len(waves) + 1) // 2 + 1) if waves else [0]
    # Where the week is the only cycle, its models are always shown.
    weekdays = [bool(days)] if not waves or not days else [False, True]
    return min(product(range(1, max(len(lags), 1) + 1), counts, weekdays), key=bic)
