"""Harmonic regression with autoregressive errors, with and without a trend.

The numbers of harmonics and of lags are chosen together by the corrected AIC (Hurvich and Tsai, 1989).
"""

import numpy as np

from reportgen.analysis.forecast.histories import Histories, Prediction, fit_line, since_known
from reportgen.analysis.forecast.patterns import Pattern
from reportgen.analysis.nan_statistics import ratio
from reportgen.analysis.terms import harmonics
from reportgen.arrays import Bools, Floats, Ints

MOST_HARMONICS = 6
LAGS = 3
RECENT = 1100
"""The periods from which the lags' weights are estimated."""

TRENDING = 0.3
"""The share of the seasonally adjusted variance that a line explains in a series with no level to return to."""

RIDGE = 1e-7
"""Keeps the equations solvable where an off-season leaves some waves undetermined."""


def harmonic(histories: Histories, patterns: list[Pattern]) -> dict[str, Prediction]:
    """The waves follow the year. The pattern of a week or a day, which is seldom smooth, is removed first."""
    width = histories.width
    time = np.arange(1 - width, histories.horizon + 1)
    waved = next((p for p in patterns if p.cycle.name == "year"), None)
    other = sum((p.effect for p in patterns if p is not waved), np.zeros((len(histories.values), len(time))))
    waves = harmonics(time, waved.cycle.length, MOST_HARMONICS) if waved else {}
    sizes = np.array([0, *(index + 1 for index, name in enumerate(waves) if name.startswith("cos"))])
    allowed = (sizes == 0) | (histories.shows(waved.cycle)[:, None] if waved else False)
    values, predictions = histories.values - other[:, :width], {}
    for name, base in (("trend_ar", [np.ones(len(time)), time / 100]), ("climatology_ar", [np.ones(len(time))])):
        design = np.column_stack([*base, *waves.values()])
        fit = _predict(values, design, sizes + len(base), allowed)
        predictions[name] = Prediction(fit.mean + other[:, width:], fit.sd)
    # A series that has moved far from its long-run mean will not return to it.
    adjusted = values - waved.effect[:, :width] if waved else values
    moved = fit_line(adjusted)[1] > TRENDING
    predictions["climatology_ar"].mean[moved] = np.nan
    return predictions


def _predict(values: Floats, design: Floats, sizes: Ints, allowed: Bools) -> Prediction:
    """`sizes` are the numbers of leading columns of the design that may be used."""
    rows, width = np.arange(len(values)), values.shape[1]
    known = ~np.isnan(values)
    count = known.sum(axis=1)
    slopes = _nested_fits(np.nan_to_num(values), known, design[:width], sizes)
    known = known[:, -RECENT:]
    residuals = np.nan_to_num(values[:, None, -RECENT:]) - slopes @ design[:width][-RECENT:].T
    residuals = _bridge(residuals * known[:, None], known)
    weights, squares, scored = _autoregressions(residuals, known)
    terms, n = sizes[:, None] + np.arange(LAGS + 1), scored[:, None, None]
    aicc = n * np.log(squares + 1e-24) + 2 * (terms + 1) * ratio(n, n - terms - 2, np.inf)
    aicc[~(_stationary(weights) & (allowed & (2 * sizes <= count[:, None]))[:, :, None])] = np.inf
    size, order = np.divmod(aicc.reshape(len(rows), -1).argmin(axis=1), LAGS + 1)
    path, impulse = _run_on(weights[rows, size, order], residuals[rows, size, -LAGS:], len(design) - width)
    variance = ratio(squares[rows, size, order], scored - terms[size, order], np.nan) * (1 + sizes[size] / count)
    sd = np.sqrt(variance[:, None] * np.cumsum(impulse**2, axis=1))
    return Prediction(np.where(np.isnan(sd), np.nan, slopes[rows, size] @ design[width:].T + path), sd)


def _nested_fits(values: Floats, known: Bools, design: Floats, sizes: Ints) -> Floats:
    """Least-squares coefficients by origin, size and column; zero for the columns beyond the size."""
    columns = design.shape[1]
    gram = (known @ (design[:, :, None] * design[:, None]).reshape(len(design), -1)).reshape(-1, columns, columns)
    return _solve_leading(gram, values @ design, sizes, np.array(RIDGE))


def _solve_leading(gram: Floats, moments: Floats, sizes: Ints, ridge: Floats) -> Floats:
    used = np.arange(gram.shape[-1]) < sizes[:, None]
    matrix = gram[..., None, :, :] * (used[:, :, None] & used[:, None]) + ridge * np.eye(gram.shape[-1])
    return np.linalg.solve(matrix, (moments[..., None, :] * used)[..., None])[..., 0].astype(float)


def _bridge(residuals: Floats, known: Bools) -> Floats:
    """In a gap, the last residual fades as it does between true neighbours. These serve only as lags."""
    if (known[:, 1:] >= known[:, :-1]).all():
        return residuals
    before = residuals[..., :-1] * known[:, None, 1:]
    fading = np.clip(ratio((before * residuals[..., 1:]).sum(axis=-1), (before**2).sum(axis=-1)), 0, 1)
    row, time = np.nonzero(~known)
    age = since_known(known)[row, time]
    residuals[row, :, time] = residuals[row, :, time - age] * fading[row] ** age[:, None]
    return residuals


def _autoregressions(residuals: Floats, known: Bools) -> tuple[Floats, Floats, Ints]:
    """Weights and sums of squares for each order from 0, all scored on the same periods, and their number."""
    width = known.shape[1]
    scored = (known & (known.cumsum(axis=1) > LAGS))[:, LAGS:]
    lagged = np.stack([residuals[..., LAGS - lag : width - lag] for lag in range(LAGS + 1)], axis=2)
    lagged *= scored[:, None, None]
    gram = lagged @ lagged.swapaxes(2, 3)
    total, moments = gram[..., 0, :1], gram[..., 0, 1:]
    ridge = (1e-9 * total + 1e-24)[..., None, None]
    weights = _solve_leading(gram[..., 1:, 1:], moments, np.arange(LAGS + 1), ridge)
    return weights, np.maximum(total - (weights * moments[:, :, None]).sum(axis=-1), 0), scored.sum(axis=1)


def _stationary(weights: Floats) -> Bools:
    """Jury's conditions for three lags."""
    a, b, c = np.moveaxis(weights, -1, 0)
    return (a + b + c < 1) & (b - a - c < 1) & (np.abs(c) < 1) & (np.abs(b + a * c) < 1 - c**2)


def _run_on(weights: Floats, last: Floats, horizon: int) -> tuple[Floats, Floats]:
    """The residuals' expected path, and the response to one shock."""
    paths = np.zeros((2, len(weights), LAGS + horizon))
    paths[0, :, :LAGS], paths[1, :, LAGS - 1] = last, 1
    for step in range(horizon):
        paths[:, :, LAGS + step] = (paths[:, :, step : LAGS + step] * weights[:, ::-1]).sum(axis=-1)
    return paths[0, :, LAGS:], paths[1, :, LAGS - 1 : -1]
