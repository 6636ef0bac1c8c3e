"""An estimate with its test and its interval, whichever fit it comes from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

from reportgen.analysis.findings.common import Interval
from reportgen.analysis.scale import Scale
from reportgen.arrays import Floats


@dataclass(frozen=True)
class Coefficient:
    value: float
    se: float
    df: float
    """Of Student's t; infinite for the normal distribution."""

    @classmethod
    def first_of(cls, fit: Any) -> "Coefficient":
        """From statsmodels' results, whose own `pvalues` would swap the process's warning filters."""
        return cls(float(fit.params[0]), float(fit.bse[0]), fit.df_resid)

    @property
    def p_value(self) -> float:
        return float(2 * stdtr(self.df, -abs(self.value) / self.se)) if self.se else float(self.value == 0)

    def interval(self, alpha: float) -> Floats:
        """The value, and its lower and upper limit."""
        return self.value + np.array([0, 1, -1]) * stdtrit(self.df, alpha / 2) * self.se

    def change(self, amount: float, values: Floats, scale: Scale, alpha: float) -> Interval:
        """What `amount` of the term does to these values on the scale: in percent for logs, or in their units."""
        changes = self.interval(alpha) * amount
        if scale.name == "log":
            changes = 100 * (scale.invert(changes) - 1)
        elif scale.name == "sqrt":
            # What one unit of the root is worth, averaged over the record. Twice the mean root would be right only
            # for symmetric roots: it understates the change in skewed counts, whose peaks move the most.
            centred = values - values.mean()
            changes *= centred @ values**2 / (centred @ centred)
        return Interval(*changes.tolist())
