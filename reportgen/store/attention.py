"""Why a published report still needs a person: stale data or failed groups."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from reportgen.config.fields import parse_duration
from reportgen.store.manifest import Entry, Manifest

MOST_NAMED = 10


def passed_limit(ends: str | None, stale_after: str | None) -> str | None:
    """`stale_after`, if data that ends at this moment is older than that."""
    # Dates in the data are local times, and so is this.
    old = stale_after and ends and datetime.now() - datetime.fromisoformat(ends) > parse_duration(stale_after)
    return stale_after if old else None


def find_attention(manifest: Manifest) -> tuple[str, ...]:
    groups = [entry for entry in manifest.reports if entry.rung == "group" and entry.ends]
    stale = [
        f"{name}: {reason}" if name else reason
        for name in dict.fromkeys(
            entry.measure for entry in groups if entry.measure not in manifest.failed_measures
        )
        for reason in _stale([entry for entry in groups if entry.measure == name])
    ]
    failed = [
        f"The {'group' if entry.group else 'series'} {_name(entry, entry.measure)} failed: {entry.error}"
        for entry in manifest.reports
        if entry.error and entry.measure not in manifest.failed_measures
    ]
    return (*stale, *(f"A measure failed. {error}" for error in manifest.failed_measures.values()), *failed)


def _stale(entries: Sequence[Entry]) -> Iterator[str]:
    newest = max(entries, key=lambda entry: entry.ends or "", default=None)
    if newest and newest.overdue:
        yield f"The data is stale: it has nothing from {_end(newest)} on, and `stale_after` is {newest.overdue}."
    elif stopped := [entry for entry in entries if entry.overdue and entry.stale and not entry.stale.ordinary]:
        named = ", ".join(f"{_name(entry)} from {_end(entry)} on" for entry in stopped[:MOST_NAMED])
        more = f", and {len(stopped) - MOST_NAMED:,} more" if len(stopped) > MOST_NAMED else ""
        yield (
            f"Some of the data is stale: there is nothing for {named}{more}, and `stale_after` is "
            f"{stopped[0].overdue}. If a group has ended for good, leave it out with `series.where`."
        )


def _name(entry: Entry, *more: str) -> str:
    return repr(", ".join(filter(None, [*entry.group.values(), *more])) or entry.rung)


def _end(entry: Entry) -> str:
    return str(entry.ends).removesuffix("T00:00:00").replace("T", " ")
