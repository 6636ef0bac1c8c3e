"""Apprise, which is imported only when there is something to send or a new URL to read.

Its logs and errors quote URLs and servers' answers. They are withheld, and a failure is named by its kind alone.
"""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from mimetypes import MimeTypes
from pathlib import Path
from typing import Any

from apprise import Apprise, AppriseAsset, AppriseAttachment, NotifyBase, NotifyFormat, NotifyType
from apprise.attachment.memory import AttachMemory
from apprise.plugins import url_to_dict
from apprise.plugins.email import NotifyEmail

from reportgen.errors import InputError, RunError
from reportgen.store.delivery.outbox import Message
from reportgen.store.delivery.recipients import identity
from reportgen.store.manifest import digest_of

DEFAULTS = {"cto": 20, "rto": 20, "overflow": "split"}
"""Apprise waits only 4 s, so a slow server would take a message that counts as failed, on every run."""
LIBRARIES = {"apprise", "urllib3", "oauthlib", "requests_oauthlib"}
"""Those that log what they send."""
ASSET = AppriseAsset(
    app_id="reportgen", app_desc="reportgen", image_url_mask="", image_url_logo="", service_timeout=0
)
"""With no limit on the whole call, Apprise sends in the caller's thread, and leaves none running behind."""
_causes: ContextVar[list[str] | None] = ContextVar("causes", default=None)


@dataclass(frozen=True)
class Address:
    """What takes a message, or fails to, as a whole."""

    identity: str
    service: NotifyBase = field(repr=False)

    def send(self, message: Message, attachment: tuple[str, Path] | None) -> None:
        """`attachment` is a name, and the file to send under it. Raises `RunError`."""
        with _logs_withheld() as causes:
            attached = AppriseAttachment(asset=ASSET)
            if attachment and self.service.attachment_support:
                attached.add(AttachMemory(attachment[1].read_bytes(), attachment[0], _kind(attachment[1])))
            kind = NotifyType.WARNING if message.alert else NotifyType.INFO
            sender = Apprise(self.service, asset=ASSET)
            if not sender.notify(message.body, message.subject, kind, NotifyFormat.TEXT, attach=attached or None):
                raise RunError(f"It did not take the message{f' ({causes[0]})' if causes else ''}.")


def addresses(urls: str) -> list[Address]:
    """Each address of an e-mail stands alone, or one that is refused would have the others get it again."""
    found = []
    with _logs_withheld():
        for url in re.split(r"[\s,]+(?=\w+://)", urls):
            settings = DEFAULTS | (url_to_dict(url) or {})
            service = _service(settings)
            if not isinstance(service, NotifyEmail):
                found.append(Address(identity(url), service))
                continue
            if service.invalid_targets:
                raise InputError("One of its e-mail addresses is not valid.")
            named = {address: f'"{name}" <{address}>' for name, address in service.targets if name}
            for address in [*(address for _, address in service.targets), *sorted(service.cc | service.bcc)]:
                alone = _service(settings | {"targets": [named.get(address, address)], "cc": None, "bcc": None})
                found.append(Address(digest_of(service.smtp_host, service.port, address.lower())[:20], alone))
    return found


def _service(settings: dict[str, Any]) -> NotifyBase:
    if (service := Apprise.instantiate(dict(settings), ASSET)) is None:
        raise InputError(
            "Apprise cannot read its URL, or lacks a library for that service. "
            "E-mail begins with mailtos://, and a webhook of your own with jsons://."
        )
    return service


def _kind(path: Path) -> str:
    return MimeTypes().guess_type(path.name)[0] or "application/octet-stream"


@contextmanager
def _logs_withheld() -> Iterator[list[str]]:
    """Only for this call: the filter passes what the rest of the program logs. Gives the causes of failure."""
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in LIBRARIES:
            logging.getLogger(name).addFilter(_withhold)
    token = _causes.set(causes := list[str]())
    try:
        yield causes
    finally:
        _causes.reset(token)


def _withhold(record: logging.LogRecord) -> bool:
    if (causes := _causes.get()) is None:
        return True
    if record.levelno >= logging.WARNING:
        if error := sys.exception():
            causes.append(type(error).__name__)
        elif status := re.search(r"error=(\d{3})\b", record.getMessage()):
            causes.append(f"HTTP {status[1]}")
    return False
