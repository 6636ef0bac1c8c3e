"""The files of all of a config's measures. Those that share a source fetch it once."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.config.urls import is_url, secrets_of
from reportgen.errors import InputError, ReportgenError
from reportgen.sources.fetch import fetch
from reportgen.sources.fetched import Fetched

SHORTEST_SECRET = 6


@dataclass
class Supply:
    fetched: dict[str, Fetched] = field(default_factory=dict)
    failed: dict[str, ReportgenError] = field(default_factory=dict)
    """The measures whose files could not be fetched or, later, read."""

    @property
    def size(self) -> int:
        return max(fetched.size for fetched in self.fetched.values())


@contextmanager
def fetching(config: Config, folder: Path, *, offline: bool = False, force: bool = False) -> Iterator[Supply]:
    """Fetch for the work in the block. A download replaces the cached one only if all of that work succeeds.

    So a login page or a cut file leaves the copy that `--offline` needs.
    """
    supply, known = Supply(), dict[str, Fetched | ReportgenError]()
    with ExitStack() as trial:
        for name, own in config.read_measures().items():
            if (key := repr((own.source, own.series.covariates))) not in known:
                try:
                    known[key] = fetch(own, folder, offline=offline, force=force, trial=trial)
                except ReportgenError as error:
                    known[key] = error
            if isinstance(found := known[key], Fetched):
                supply.fetched[name] = found
            else:
                supply.failed[name] = found
        if not supply.fetched:
            raise next(iter(supply.failed.values()))
        with unquoted(config):
            yield supply
        if supply.failed:
            trial.__exit__(InputError, InputError(), None)


@contextmanager
def unquoted(config: Config) -> Iterator[None]:
    """A message about a table quotes its cells, and a server's page of refusal may quote the token."""
    try:
        yield
    except InputError as error:
        places = [place for own in config.each_measure().values() for place in own.places]
        secrets = [secret for place in places if is_url(place) for secret in secrets_of(place)]
        message = str(error)
        for secret in sorted(secrets, key=len, reverse=True):
            if len(secret) >= SHORTEST_SECRET:
                message = re.sub(re.escape(secret), "…", message, flags=re.IGNORECASE)
        if message == str(error):
            raise
        raise InputError(message) from None
