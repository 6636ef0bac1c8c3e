"""The scale of the regression models and the trend, by likelihood with the Jacobian (Box and Cox, 1964)."""

import numpy as np

from reportgen.analysis import thresholds
from reportgen.analysis.scale import Scale
from reportgen.analysis.trend.regression import ROUNDING, basis, lag1, normalised, rms, without
from reportgen.analysis.trend.season import fullest_season, line_through
from reportgen.arrays import Floats, Ints
from reportgen.config.analysis import AnalysisConfig
from reportgen.errors import InputError
from reportgen.series.series import Series

CLEAR_GAIN, CLEAR_GAIN_EACH = 4.0, 0.02
"""The log-likelihood by which a scale must beat the data's own: this, and this more for each observation."""
NARROW_RANGE = 1.5
"""Where the largest value is less than this many times the smallest, all three scales are nearly the same."""


def choose_scale(series: Series, settings: AnalysisConfig) -> Scale:
    usable = series.usable
    if settings.transform != "auto":
        _check(series, usable, settings.transform)
        return Scale(settings.transform)
    positions, raw = np.flatnonzero(np.isfinite(usable)), Scale("none", automatic=True)
    values = usable[positions]
    if len(values) < thresholds.FEWEST_TO_MODEL or values.min() < 0 or values.max() / NARROW_RANGE <= values.min():
        return raw
    values = normalised(values)[0]
    others = basis(fullest_season(series, positions).columns(positions), line_through(positions))
    rivals = [Scale("sqrt", automatic=True), *([Scale("log", automatic=True)] if values.min() > 0 else [])]
    scores = {scale: _log_likelihood(scale, values, others, positions) for scale in (raw, *rivals)}
    scores[raw] += CLEAR_GAIN + CLEAR_GAIN_EACH * len(values)
    return max(scores, key=scores.__getitem__)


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


def _log_likelihood(scale: Scale, values: Floats, others: Floats, positions: Ints) -> float:
    """Of a line and a season with AR(1) errors on this scale, as a density of the data's own values."""
    residuals = without(scale.apply(values), others)
    spread = max(rms(residuals), ROUNDING) * np.sqrt(max(1 - lag1(residuals, positions) ** 2, 1e-6))
    # The root is infinitely steep at zero, so a zero stands for anything too small to have been recorded.
    logs = np.log(np.maximum(values, max(values[values > 0].min() / 2, 1e-300)))
    steepness = {"none": 0.0, "sqrt": -logs.mean() / 2 - np.log(2), "log": -logs.mean()}[scale.name]
    return float(len(values) * (steepness - np.log(spread)))
