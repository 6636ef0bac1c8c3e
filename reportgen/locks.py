"""Locks that runs share through a file. The system frees one whose holder is killed."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from reportgen.errors import RunError

log = logging.getLogger("reportgen")
QUIET_SECONDS = 5.0
LONGEST_WAIT = 900.0


@contextmanager
def locked(path: Path, doing: str) -> Iterator[None]:
    """`doing` continues "another run that is …"."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock, limit = FileLock(path), f"{LONGEST_WAIT / 60:.0f} minutes"
    try:
        held = lock.acquire(timeout=QUIET_SECONDS)
    except Timeout:
        log.warning("Waiting up to %s for another run that is %s", limit, doing)
        try:
            held = lock.acquire(timeout=LONGEST_WAIT)
        except Timeout:
            raise RunError(f"Another run is still {doing} after {limit}. If it hangs, stop it.") from None
    with held:
        yield
