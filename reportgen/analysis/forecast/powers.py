"""The scales on which the combination's members work. None is chosen: each has the weight that it has earned."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.scale import LARGEST_LOG
from reportgen.arrays import Floats


@dataclass(frozen=True)
class Power:
    exponent: float
    """0 stands for the logarithm."""
    shift: float = 0.0
    """Added before the logarithm is taken."""

    def apply(self, values: Floats) -> Floats:
        return values**self.exponent if self.exponent else np.log(values + self.shift)

    def invert(self, values: Floats) -> Floats:
        """A negative root stands for zero."""
        if not self.exponent:
            return np.exp(np.minimum(values, LARGEST_LOG)) - self.shift
        return values if self.exponent == 1 else np.maximum(values, 0) ** (1 / self.exponent)


PLAIN, ROOT, FOURTH_ROOT = Power(1), Power(0.5), Power(0.25)
