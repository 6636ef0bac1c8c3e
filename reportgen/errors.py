"""Expected failures. Each becomes a message and an exit code; anything else is a bug and keeps its traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class ReportgenError(Exception):
    """Base of the errors whose message is written for the user."""

    exit_code = 1


class RunError(ReportgenError):
    """The network, the disk or the PDF library failed. Trying again may work."""


class InputError(ReportgenError):
    """The config or the data needs fixing. The message says where, what was found and what to do."""

    exit_code = 2


def suggest(found: str, known: Iterable[str], most: int = 1) -> str:
    """A sentence, with a leading space, that names the known words nearest to `found`; empty if none is near."""
    by_folded = {name.casefold(): name for name in known}
    near = get_close_matches(found.casefold(), by_folded, n=most, cutoff=0.6)
    return f" Did you mean {' or '.join(repr(by_folded[name]) for name in near)}?" if near else ""
