"""What differs from the last report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Snapshot:
    """What a report said, kept so that the next can be compared with it."""

    definition: str
    """A digest of the settings that give the values their meaning."""
    values: dict[str, float]
    """By date, for the complete periods."""
    latest: str | None
    status: str
    trend: str


@dataclass(frozen=True)
class Revision:
    date: str
    before: float
    after: float


@dataclass(frozen=True)
class Changes:
    comparable: bool
    """False if the settings have changed what the values mean. The counts are then zero."""
    earlier_latest: str | None
    earlier_status: str
    earlier_trend: str
    added: int = 0
    removed: int = 0
    revised: int = 0
    revisions: tuple[Revision, ...] = ()
    """The ten largest at most."""
