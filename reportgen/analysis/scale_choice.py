"""The one choice of scale, by likelihood with the Jacobian (Box and Cox, 1964)."""

from typing import Literal

import numpy as np

from reportgen.analysis import thresholds
from reportgen.analysis.autocorrelation import lag1
from reportgen.analysis.nan_statistics import rms, rounding_error, varies
from reportgen.analysis.regression import partial_out, side_by_side
from reportgen.analysis.scale import Scale
from reportgen.analysis.terms import line_through
from reportgen.analysis.waves import fullest_waves
from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.series.series import Series

CLEAR_GAIN, CLEAR_GAIN_EACH = 4.0, 0.02
"""The log-likelihood by which a scale must beat the data's own: this, and this more for each observation."""
NARROW_RANGE = 1.5
"""Where the largest value is less than this many times the smallest, all three scales are nearly the same."""


def choose_scale(series: Series, transform: Literal["auto", "none", "sqrt", "log"]) -> Scale:
    usable = series.usable
    if transform != "auto":
        _check(series, usable, transform)
        return Scale(transform)
    positions, raw = np.flatnonzero(np.isfinite(usable)), Scale("none", automatic=True)
    values = usable[positions]
    if len(values) < thresholds.FEWEST_TO_MODEL or not series.measure.has_true_zero:
        return raw
    if values.min() < 0 or values.max() / NARROW_RANGE <= values.min():
        return raw
    scales = [raw, Scale("sqrt", automatic=True), *([Scale("log", automatic=True)] if values.min() > 0 else [])]
    positions = _settled(series, positions)
    values = usable[positions]
    others = side_by_side(fullest_waves(series, positions).columns(positions), line_through(positions))
    left = partial_out(side_by_side(*(scale.apply(values) for scale in scales)), others)[0].T
    scores = {scale: _log_likelihood(scale, values, left[i], positions) for i, scale in enumerate(scales)}
    scores[raw] += CLEAR_GAIN + CLEAR_GAIN_EACH * len(values)
    return max(scores, key=scores.__getitem__)


def _settled(series: Series, positions: Ints) -> Ints:
    """Without the current half-year, so that weekly runs change their units twice a year at most."""
    if series.calendar.per_year <= 12:
        return positions
    halves = (series.first + positions) // round(series.calendar.per_year / 2)
    settled = positions[halves < halves[-1]]
    enough = len(settled) >= max(len(positions) / 2, thresholds.FEWEST_TO_MODEL)
    return settled if enough and varies(series.usable[settled]) else positions


def _check(series: Series, usable: Floats, transform: str) -> None:
    if transform == "none":
        return
    wrong = np.flatnonzero(usable <= 0 if transform == "log" else usable < 0)
    if not len(wrong):
        return
    needs = "above zero" if transform == "log" else "of zero or more"
    more = f", and {len(wrong) - 1:,} more cannot be used either" if len(wrong) > 1 else ""
    choices = "`none`" if (usable < 0).any() else "`sqrt`, `none`"
    raise InputError(
        f"`analysis.transform: {transform}` needs values {needs}, but the period of {series.date(int(wrong[0]))} "
        f"has {usable[wrong[0]]:g}{more}. Use {choices} or `auto`."
    )


def _log_likelihood(scale: Scale, values: Floats, residuals: Floats, positions: Ints) -> float:
    """Of a line and a season with AR(1) errors on this scale, as a density of the data's own values."""
    spread = rms(residuals) * np.sqrt(max(1 - lag1(residuals, positions) ** 2, 1e-6))
    spread = max(spread, rounding_error(scale.apply(values)))
    # The root is infinitely steep at zero, so a zero stands for anything too small to have been recorded.
    logs = np.log(np.maximum(values, values[values > 0].min() / 2))
    steepness = {"none": 0.0, "sqrt": -logs.mean() / 2 - np.log(2), "log": -logs.mean()}[scale.name]
    return float(len(values) * (steepness - np.log(spread)))
