"""How the groups of one run compare."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Standing:
    date: str | None
    status: str
    score: float
    verdict: str
    p_value: float | None


@dataclass(frozen=True)
class Rank:
    index: int
    current: bool
    """Whether the group was observed in the latest period of any group."""
    verdict: str
    adjusted_p_value: float | None
