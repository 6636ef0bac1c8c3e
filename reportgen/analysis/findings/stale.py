"""Why a series' last period must not be taken for the present."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stale:
    """At least one of `stale_after` and `others` is set. It holds no time of the clock, so a report repeats."""

    last: str
    """The date of the last period that has data, whole or partial."""
    stale_after: str | None = None
    """The config's limit, such as `3 weeks`, if that period ended longer ago."""
    others: str | None = None
    """The date of the latest period of any group, if this one stopped long before it."""
    ordinary: bool = False
    """Whether this group often pauses for so long while others go on: out of its season, or as a rare species."""
