"""From a difference on the analysis scale to one that a reader can use."""

import numpy as np

from reportgen.analysis.findings.common import Interval
from reportgen.analysis.scale import Scale
from reportgen.analysis.trend.pooled import Coefficient
from reportgen.arrays import Floats


def change_in_units(values: Floats, scale: Scale, fit: Coefficient, amount: float, alpha: float) -> Interval:
    """The change that goes with `amount` of the fit's term: in percent on the log scale, or in the data's units.

    `values` are on the scale, and vary.
    """
    changes = (fit.value + np.array([0, -1, 1]) * fit.margin(alpha)) * amount
    if scale.name == "log":
        changes = 100 * (scale.invert(changes) - 1)
    elif scale.name == "sqrt":
        # What one unit of the root is worth, averaged over the record. Twice the mean root would be right only
        # for symmetric roots: it understates the change in skewed counts, whose peaks move the most.
        centred = values - values.mean()
        changes *= centred @ values**2 / (centred @ centred)
    return Interval(*changes.tolist())
