"""What differs from the last report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Snapshot:
    """What a report said, kept so that the next can be compared with it."""

    values: dict[str, float]
    """By date, for the complete periods."""
    latest: str | None
    status: str | None
    trend: str | None
    course: str | None = None


OTHER_MEANING = Snapshot({}, None, None, None)
"""Stands for a report whose values meant something else. Nothing of it is kept, as it may be for other readers."""


@dataclass(frozen=True)
class Revision:
    date: str
    before: float
    after: float


@dataclass(frozen=True)
class Changes:
    comparable: bool
    """False if the settings have changed what the values mean. Nothing else is then said."""
    earlier_latest: str | None = None
    earlier_status: str | None = None
    earlier_trend: str | None = None
    added: int = 0
    removed: int = 0
    revised: int = 0
    revisions: tuple[Revision, ...] = ()
    """The ten largest at most."""
    earlier_course: str | None = None
