"""The airline model, ARIMA(0,1,1)(0,1,1) (Box and Jenkins, 1970), by conditional least squares on a grid.

Differences need unbroken values, so it uses the stretch since the last gap, where that is three turns long.
"""

import numpy as np

from reportgen.analysis.forecast.histories import Histories, Prediction
from reportgen.arrays import Floats

THETA = np.arange(-2, 10) / 10
SEASONAL_THETA = np.arange(1, 10) / 10
LONGEST_CYCLE = 24
"""With more slots than this, last turn's value at one slot is too noisy a guide."""

RECENT = 360


def airline(histories: Histories) -> dict[str, Prediction]:
    cycles = histories.series.calendar.cycles
    if not cycles or cycles[0].slots > LONGEST_CYCLE or not histories.shows(cycles[0]).any():
        return {}
    m = cycles[0].slots
    unbroken = np.logical_and.accumulate(histories.known[:, ::-1][:, :RECENT], axis=1)[:, ::-1]
    count = unbroken.sum(axis=1)
    if count.max() < 3 * m:
        return {}
    values = np.where(unbroken, histories.values[:, -RECENT:], np.nan)
    errors, theta, seasonal = _fit(values, m)
    path, impulse = _run_on(values[:, -m - 1 :], errors[:, -m - 1 :], theta, seasonal, histories.horizon)
    variance = (errors**2).sum(axis=1) / np.where(count >= 3 * m, count - m - 3, np.nan)
    sd = np.sqrt(variance[:, None] * np.cumsum(impulse**2, axis=1))
    return {"airline": Prediction(np.where(np.isnan(sd), np.nan, path), sd)}


def _fit(values: Floats, m: int) -> tuple[Floats, Floats, Floats]:
    """Each row's errors and its two coefficients."""
    changes = np.nan_to_num(np.diff(values[:, m:] - values[:, :-m], axis=1)).T
    partly = np.repeat(changes[:, :, None], len(SEASONAL_THETA), axis=2)
    for start in range(m, len(partly), m):
        turn = partly[start : start + m]
        turn += SEASONAL_THETA * partly[start - m : start - m + len(turn)]
    errors = np.repeat(partly[..., None], len(THETA), axis=3)
    for time in range(1, len(errors)):
        errors[time] += THETA * errors[time - 1]
    best = np.einsum("trsp,trsp->rsp", errors, errors).reshape(len(values), -1).argmin(axis=1)
    seasonal, theta = np.divmod(best, len(THETA))
    return errors[:, np.arange(len(values)), seasonal, theta].T, THETA[theta], SEASONAL_THETA[seasonal]


def _run_on(values: Floats, errors: Floats, theta: Floats, seasonal: Floats, horizon: int) -> Floats:
    """The expected path, and the response to one shock, from the last turn and one period more."""
    start = values.shape[1]
    z, e = np.zeros((2, 2, len(values), start + horizon))
    z[0, :, :start], e[0, :, :start], e[1, :, start] = values, errors, 1
    for time in range(start, start + horizon):
        back = time - start
        shocks = e[..., time] - theta * e[..., time - 1] - seasonal * (e[..., back + 1] - theta * e[..., back])
        z[..., time] = z[..., time - 1] + z[..., back + 1] - z[..., back] + shocks
    return z[..., start:]
