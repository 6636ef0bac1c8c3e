"""The entries of `deliver.to`, and the names for them that hold no secret."""

import re
from dataclasses import dataclass, field

from reportgen.config.deliver import DeliverConfig
from reportgen.config.urls import VARIABLE, substituted
from reportgen.store.manifest import digest_of


@dataclass(frozen=True)
class Recipient:
    number: int
    written: str = field(repr=False)

    @property
    def key(self) -> str:
        """Known even while a variable is unset."""
        return identity(self.written)

    @property
    def urls(self) -> str:
        """Raises `InputError` if a variable is unset."""
        return substituted(self.written, "Its URL")

    def __str__(self) -> str:
        variable = VARIABLE.match(self.written)
        shown = variable[0] if variable else self.written.strip().partition(":")[0] + "://…"
        return f"recipient {self.number} ({shown})"


def recipients_of(settings: DeliverConfig) -> list[Recipient]:
    return [Recipient(number, written) for number, written in enumerate(settings.to, 1)]


def identity(url: str) -> str:
    """A new password makes no new recipient, and could be guessed from a digest that held it."""
    return digest_of(re.sub(r"(?i)(//[^/?#:]*):[^/?#]*(?=@)|[?&](?:pass|pwd)\w*=[^&]*", r"\1", url))[:20]
