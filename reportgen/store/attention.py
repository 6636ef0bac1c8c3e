"""Why a published report still needs a person: stale data, shrunken data or failed groups."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from reportgen.config.fields import parse_duration
from reportgen.store.manifest import Entry, Manifest


def find_attention(manifest: Manifest, stale_after: str | None) -> tuple[str, ...]:
    failed = [f"{_named(entry)} failed: {entry.error}" for entry in manifest.reports if entry.error]
    return (*_stale(manifest, stale_after), *manifest.shrunk, *failed)


def find_shrinkage(before: Sequence[Entry], now: Sequence[Entry]) -> tuple[str, ...]:
    """A window that rolls forward keeps its size, so the loss of its oldest periods alone is no shrinkage."""
    current = {tuple(entry.group.items()): entry for entry in now}
    found = []
    for old in before:
        new = current.get(tuple(old.group.items()))
        if new is None:
            found.append(f"{_named(old)} was in the last report, but has no rows now.")
        elif new.rows < old.rows or new.sampled < old.sampled or (new.ends or "") < (old.ends or ""):
            found.append(
                f"{_named(new)} has shrunk since the last report: from {_extent(old)} to {_extent(new)}. "
                "If that is right, run once with --force."
            )
    return tuple(found)


def _stale(manifest: Manifest, stale_after: str | None) -> Iterator[str]:
    ends = max((entry.ends for entry in manifest.reports if entry.ends), default=None)
    # Dates in the data are local times, and so is this.
    if stale_after and ends and datetime.now() - datetime.fromisoformat(ends) > parse_duration(stale_after):
        yield f"The data is stale: it has nothing from {_moment(ends)} on, and `stale_after` is {stale_after}."


def _named(entry: Entry) -> str:
    return f"The group {', '.join(entry.group.values())!r}" if entry.group else "The data"


def _extent(entry: Entry) -> str:
    return f"{entry.rows:,} rows in {entry.sampled:,} periods" + (
        f" before {_moment(entry.ends)}" if entry.ends else ""
    )


def _moment(time: str) -> str:
    return time.removesuffix("T00:00:00").replace("T", " ")
