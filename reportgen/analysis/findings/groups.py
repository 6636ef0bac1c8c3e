"""How the series of one bulletin compare."""

from dataclasses import dataclass

from reportgen.analysis.findings.latest import Usual


@dataclass(frozen=True)
class Standing:
    date: str | None
    status: str
    value: float
    usual: Usual | None
    verdict: str
    p_value: float | None


@dataclass(frozen=True)
class Rank:
    place: int
    """Within its measure, from 0 for the most unusual."""
    current: bool
    """Whether the series was observed in the latest period of its measure."""
    verdict: str
    adjusted_p_value: float | None
    alarm: bool = False
    """Whether it is far from usual, and further than chance explains among so many series."""
