"""From a difference on the analysis scale to one that a reader can use."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.findings.common import Interval
from reportgen.analysis.scale import Scale
from reportgen.analysis.trend.regression import ROUNDING, Estimate, normalised, rms
from reportgen.arrays import Floats

LARGEST = float(np.finfo(float).max)


@dataclass(frozen=True)
class Units:
    """Turns differences between `normalised` values into percent or the data's units. It keeps their sign."""

    percent: bool
    factor: float

    def change(self, estimate: Estimate, amount: float, alpha: float) -> Interval:
        """The change that goes with `amount` of the estimate's term."""
        margin = estimate.margin(alpha)
        with np.errstate(over="ignore"):
            changes = (estimate.value + np.array([0, -margin, margin])) * amount * self.factor
            changes = 100 * np.expm1(changes) if self.percent else changes
        return Interval(*np.clip(changes, -LARGEST, LARGEST).tolist())


def units_of(scaled: Floats, scale: Scale) -> Units:
    values, size = normalised(scaled)
    centred = values - values.mean()
    if scale.name != "sqrt" or rms(centred) < ROUNDING:
        return Units(scale.name == "log", size)
    # What one unit of the root is worth, averaged over the record. Twice the mean root would be right only
    # for symmetric roots: it understates the change in skewed counts, whose peaks move the most.
    worth = float(centred @ values**2 / (centred @ centred))
    return Units(False, min(worth * size * size, LARGEST))
