"""Run a job, and then send what is owed: its report, what earlier runs could not send, or word of its failure.

Each message is recorded as soon as an address has taken it, so a kill repeats that one at most.
"""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.config.deliver import DeliverConfig
from reportgen.config.load import Job
from reportgen.errors import InputError, ReportgenError, RunError
from reportgen.locks import locked
from reportgen.parallel import attempt, here
from reportgen.questions import Question
from reportgen.store.delivery.outbox import Message, Outbox
from reportgen.store.delivery.recipients import Recipient, identity, recipients_of
from reportgen.store.folder import disk_errors
from reportgen.store.manifest import digest_of
from reportgen.store.outcome import Outcome
from reportgen.store.ownership import check_owner

if TYPE_CHECKING:
    from reportgen.store.delivery.post import Address

log = logging.getLogger("reportgen")
Publish = Callable[[], Outcome]
LATE = "This alert could not be sent when it was made. There is a newer report.\n\n"
FAILED = "The run failed, so there is no new report.\n\n{}\n\nThe same failure will not be sent again.\n"


def delivering(job: Job, folder: Path, publish: Publish, *, offline: bool, asking: bool) -> Outcome:
    """With `asking`, a question about the data goes to the user, and so is no failure."""
    if not job.config.deliver:
        return publish()
    with ExitStack() as held:
        courier = Courier(job, job.config.deliver, folder)
        outcome = attempt(courier.run, publish, held, offline)
        if not (offline or (asking and isinstance(outcome, Question))):
            courier.deliver(outcome)
    if isinstance(outcome, Exception):
        for problem in courier.problems:
            log.warning("Attention: %s: %s", job.name, problem)
        raise outcome
    return replace(outcome, attention=(*outcome.attention, *courier.problems), sent=tuple(courier.sent))


def check_recipients(settings: DeliverConfig) -> str:
    """Read each URL, send nothing, and say so."""
    count = 0
    for recipient in recipients_of(settings):
        try:
            count += len(_addresses(recipient.urls))
        except InputError as error:
            raise InputError(f"`deliver.to`, {recipient}: {error}") from None
    return f"`deliver` has {count} address{'es' * (count != 1)}. Nothing was sent, and no server was tried."


class Courier:
    def __init__(self, job: Job, settings: DeliverConfig, folder: Path) -> None:
        self._job, self._folder, self._outbox = job, folder, Outbox(folder)
        self._recipients, self._only_alerts = recipients_of(settings), settings.when == "alert"
        self._keys = {recipient.key for recipient in self._recipients}
        self._config = digest_of(job.path and job.path.resolve())[:8]
        self._locked = self._ready = False
        self.sent: dict[str, None] = {}
        self.problems: dict[str, None] = {}

    def run(self, publish: Publish, held: ExitStack, offline: bool) -> Outcome:
        """The lock is held from before the run, so that no other prunes a report before it is in the outbox."""
        with disk_errors(self._folder):
            held.enter_context(locked(self._outbox.path / "lock", f"writing or sending {self._folder}"))
            self._outbox, self._locked = Outbox(self._folder), True
            check_owner(self._job, self._folder)
            self._outbox.catch_up()
            if not offline:
                self._outbox.expect(self._keys)
        self._ready = True
        return publish()

    def deliver(self, outcome: Outcome | Exception) -> None:
        failure = self._failure(outcome) if isinstance(outcome, Exception) and self._only_alerts else None
        if self._ready:
            with self._noting_disk_errors():
                self._outbox.catch_up()
                if isinstance(outcome, Outcome):
                    self._outbox.take(self._folder, self._keys)
                    self._forget_failures()
                self._send_reports()
        if failure:
            for recipient in self._recipients:
                with self._noting_problems(recipient):
                    self._send(recipient, failure, failure, self._save_if_able)

    def _send_reports(self) -> None:
        record = self._outbox.record
        for recipient in self._recipients:
            with self._noting_problems(recipient):
                self._understand(recipient)
            # The first that fails ends these, since each may take long to.
            with self._noting_problems(recipient):
                for alert in record.reports[:-1]:
                    if recipient.key in alert.owed:
                        late = replace(alert, subject=f"Late · {alert.subject}", body=LATE + alert.body)
                        self._send(recipient, alert, late, self._outbox.save)
            with self._noting_problems(recipient):
                for latest in record.reports[-1:]:
                    if latest.alert or not self._only_alerts:
                        self._send(recipient, latest, latest, self._outbox.save)
        record.reports[:-1] = [alert for alert in record.reports[:-1] if alert.owed]
        self._outbox.save()

    def _understand(self, recipient: Recipient) -> None:
        """So that a faulty URL is found now, and not on the day of the first alert."""
        if (name := identity(recipient.urls)) not in self._outbox.record.understood:
            _addresses(recipient.urls)
            self._outbox.record.understood.add(name)

    def _send(self, recipient: Recipient, message: Message, worded: Message, save: Callable[[], None]) -> None:
        """To those of the recipient's addresses that lack it. Raises the last failure."""
        message.owed.add(recipient.key)
        if (name := identity(recipient.urls)) not in message.sent:
            copy = self._outbox.path / message.attachment if message.attachment else None
            attachment = (self._job.name + copy.suffix, copy) if copy and copy.is_file() else None
            addresses, failed = _addresses(recipient.urls), {}
            for number, address in enumerate(addresses, 1):
                try:
                    if address.identity not in message.sent:
                        address.send(worded, attachment)
                        message.sent.add(address.identity)
                        save()
                        self.sent[str(recipient)] = None
                except RunError as error:
                    failed[str(number)] = error
            if failed:
                which = f"Address {', '.join(failed)} of {len(addresses)}: " * (len(addresses) > 1)
                raise RunError(f"{which}{next(iter(failed.values()))}")
            message.sent.add(name)
        message.owed.discard(recipient.key)

    def _failure(self, error: Exception) -> Message:
        """Failures are alike if they differ only in their figures, such as a line or a time."""
        known = isinstance(error, ReportgenError)
        text = str(error) if known else f"This is a bug in reportgen ({type(error).__name__}). The log has more."
        message = Message(f"Run failed: {self._job.config.title or self._job.name}", True, FAILED.format(text))
        kind = self._config + digest_of(re.sub(r"[\d,.]+", "", text))[:12]
        message.sent = self._outbox.record.failures.setdefault(kind, set())
        return message

    def _forget_failures(self) -> None:
        """Another config that is refused this folder has its own."""
        record = self._outbox.record
        record.failures = {kind: to for kind, to in record.failures.items() if not kind.startswith(self._config)}

    def _save_if_able(self) -> None:
        """A full disk must not keep word of it from anyone."""
        if self._locked:
            with suppress(OSError):
                self._outbox.save()

    @contextmanager
    def _noting_problems(self, recipient: Recipient) -> Iterator[None]:
        try:
            yield
        except ReportgenError as error:
            self.problems[f"Delivery to {recipient} failed. {error} The next run tries again."] = None

    @contextmanager
    def _noting_disk_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.problems[f"Delivery stopped, as {self._outbox.path} cannot be written: {error.strerror}."] = None


def _addresses(urls: str) -> "list[Address]":
    return here(import_module, "reportgen.store.delivery.post").addresses(urls)
