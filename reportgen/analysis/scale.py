"""The three scales on which a series is analysed."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.arrays import Floats

LARGEST_LOG = 500
"""A line or a limit that is carried far on the log scale stops here, so that it stays a number."""


@dataclass(frozen=True)
class Scale:
    name: Literal["none", "sqrt", "log"]
    automatic: bool = False

    def apply(self, values: Floats) -> Floats:
        return values if self.name == "none" else np.sqrt(values) if self.name == "sqrt" else np.log(values)

    def invert(self, values: Floats) -> Floats:
        """Back to the data's units. A negative root stands for zero."""
        if self.name == "sqrt":
            return np.maximum(values, 0) ** 2
        return np.exp(np.minimum(values, LARGEST_LOG)) if self.name == "log" else values
