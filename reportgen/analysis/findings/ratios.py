"""How many times as high is each group as one of them?"""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.findings.common import Skipped

Design = Literal["paired", "sites", "time"]
"""What the interval rests on: sites that sampled both groups together, each group's own sites, or stretches of
time, where there are too few sites."""


@dataclass(frozen=True)
class Ratio:
    estimate: float
    low: float | None
    high: float | None
    """None if the group had nothing, or if one replicate holds all that either group had."""
    p_value: float | None
    verdict: Literal["higher", "lower", "no clear difference"]
    """It allows for the number of groups. The interval does not."""
    design: Design
    replicates: int
    periods: int
    """In which both were sampled."""


@dataclass(frozen=True)
class Ratios:
    reference: str
    groups: tuple[Ratio | Skipped | None, ...]
    """An entry for each group, in their order. None for the reference, and for all if it is not among them."""
