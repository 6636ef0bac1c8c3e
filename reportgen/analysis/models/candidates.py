"""The models that are fitted when the config names none."""

from itertools import product
from typing import Any

import numpy as np

from reportgen.analysis.models.design import YEAR_PARTS, weekdays
from reportgen.analysis.nan_statistics import standardised, varies
from reportgen.analysis.regression import side_by_side, unexplained
from reportgen.analysis.study import Study
from reportgen.analysis.terms import harmonics, lagged
from reportgen.arrays import Floats
from reportgen.calendars import Cycle
from reportgen.config.analysis import ModelConfig

MOST_LAGS = 3
MOST_HARMONICS = 5
ROWS_A_TERM = 3
"""A default model has at least this many rows for each of its terms."""
ROWS_KEPT = 0.7
"""A lag beyond the first is tried only if this share of the rows has it."""
MOST_DUMMIES = 12

Part = tuple[str, dict[str, Any]]
"""Some terms: their name, and their keys of `ModelConfig`."""


def default_models(study: Study) -> dict[str, ModelConfig]:
    """Simplest first, so that the simpler model wins a tie. Only an evident cycle gets terms."""
    cycle = next((cycle for cycle in study.evident if cycle.name != "week"), None)
    weekday = any(cycle.name == "week" for cycle in study.evident)
    order, waves = _choose_orders(study, cycle, weekday)
    trend: Part = ("trend", {"trend": "linear"})
    curve: Part = ("quadratic trend", {"trend": "quadratic"})
    memory = _memory(order)
    season: list[Part] = [("season", {"season": "harmonic", "harmonics": waves})] if waves else []
    season += [("weekday", {"weekday": True})] if weekday else []
    walk: Part = ("random walk with drift", {"trend": "linear", "arima": (0, 1, 0)})
    recipes = [[], [walk], [trend], [curve], [_memory(1)], [memory], [trend, memory]]
    recipes += [season, [trend, *season], [*season, memory], [trend, *season, memory], [curve, *season, memory]]
    if cycle and cycle.name == "year" and cycle.slots <= MOST_DUMMIES:
        dummies: Part = (f"{YEAR_PARTS[cycle.slots]}s", {"season": "dummies"})
        recipes += [[trend, dummies], [trend, dummies, memory]]
    if covariates := _covariates(study):
        recipes += [[*season, covariates], [*season, memory, covariates], [trend, *season, memory, covariates]]
    return {
        _name(recipe): ModelConfig(**{k: v for _, keys in recipe for k, v in keys.items()}) for recipe in recipes
    }


def _name(recipe: list[Part]) -> str:
    return " + ".join(name for name, _ in recipe) or "mean"


def _memory(order: int) -> Part:
    return f"AR({order})", {"lags": tuple(range(1, order + 1))}


def _covariates(study: Study) -> Part | None:
    names = [name for name, values in study.series.covariates.items() if varies(values)]
    lags = {name: study.settings.covariate_lags.get(name) or (0,) for name in names}
    return ("covariates", {"covariates": lags}) if names else None


def _choose_orders(study: Study, cycle: Cycle | None, weekday: bool) -> tuple[int, int]:
    """The number of lags and of harmonics, chosen together by BIC beside a trend and any weekdays."""
    response, time = standardised(study.on_scale), study.series.positions + 1
    known = ~np.isnan(response)
    rows, lags = known, list[Floats]()
    for lag in range(1, MOST_LAGS + 1):
        earlier = lagged(response, lag)
        if np.sum(rows & ~np.isnan(earlier)) < ROWS_KEPT * known.sum():
            break
        rows, lags = rows & ~np.isnan(earlier), [*lags, earlier]
    most = min(MOST_HARMONICS, max(1, (cycle.slots - 1) // 2)) if cycle else 0
    waves = harmonics(time, cycle.length, most).values() if cycle else ()
    days = weekdays(study.series)
    levels = [days == day for day in np.unique(days[rows])] if weekday else [np.ones(len(rows))]
    table = side_by_side(response, standardised(time.astype(float)), *levels, *lags, *waves)[rows]
    products, n, first_lag = table.T @ table, len(table), 2 + len(levels)

    def bic(choice: tuple[int, int]) -> float:
        used = [*range(1, first_lag + min(choice[0], len(lags)))]
        used += range(first_lag + len(lags), len(products))[: 2 * choice[1]]
        left, rank = unexplained(products, used)
        return float(n * np.log(left) + rank * np.log(n)) if len(used) == rank <= n / ROWS_A_TERM else np.inf

    return min(product(range(1, max(len(lags), 1) + 1), range(min(most, 1), most + 1)), key=bic)
