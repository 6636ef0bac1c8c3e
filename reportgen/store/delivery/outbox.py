"""What is to be sent, and who has had what. It lies beside the runs, as `keep_runs` must not take it away."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter

from reportgen.store.attention import find_attention
from reportgen.store.folder import read_checked, run_folders, write_durably
from reportgen.store.manifest import Manifest, digest_of, read_manifest

OUTBOX = ".delivery"
TEXT, HEADING = "summary.txt", "inputs/message.json"
ATTACHED = ("report.pdf", "report.docx", "report.html")
"""The first of these that a run has."""
_adapter = cache(TypeAdapter)


@dataclass
class Message:
    subject: str
    alert: bool
    body: str = ""
    attachment: Annotated[str, Field(pattern=r"^\w+-report\.\w+$")] | None = None
    """The name of its copy in the outbox."""
    marks: set[str] = field(default_factory=set)
    """Two messages that share one are the same."""
    owed: set[str] = field(default_factory=set)
    """The keys of the recipients that it is meant for, and has not wholly reached."""
    sent: set[str] = field(default_factory=set)
    """The identities of the URLs and the addresses that have it."""


@dataclass
class Underway:
    after: str
    """The newest run when this one began."""
    recipients: set[str]


@dataclass
class Record:
    reports: list[Message] = field(default_factory=list)
    """The alerts that are still owed, and then the latest report."""
    underway: Underway | None = None
    failures: dict[str, set[str]] = field(default_factory=dict)
    """Who has been told of each kind since the last good run."""
    understood: set[str] = field(default_factory=set)
    """The identities of the URLs that Apprise has read without fault."""


class Outbox:
    """Its lock must be held throughout."""

    def __init__(self, folder: Path) -> None:
        self.path, self._folder, self.record = folder / OUTBOX, folder, Record()
        with suppress(OSError, ValueError):
            self.record = _adapter(Record).validate_json((self.path / "record.json").read_bytes())

    def save(self) -> None:
        write_durably(self.path / "record.new", _adapter(Record).dump_json(self.record, indent=1))
        (self.path / "record.new").replace(self.path / "record.json")
        needed = {message.attachment for message in self.record.reports}
        for copy in self.path.glob("*-report.*"):
            if copy.name not in needed:
                copy.unlink()

    def expect(self, recipients: set[str]) -> None:
        """Note that a run begins, so that its report is owed even if it is killed right after publishing."""
        self.record.underway = Underway(self._newest_run(), recipients)
        self.save()

    def catch_up(self) -> None:
        """Take the report of the run that was expected, if it published one."""
        if underway := self.record.underway:
            if (newest := self._newest_run()) not in ("", underway.after):
                self.take(self._folder / "runs" / newest, underway.recipients)
            self.record.underway = None
            self.save()

    def take(self, run: Path, recipients: set[str]) -> None:
        """Make this run's report the latest. Of those that it overtakes, only alerts stay owed."""
        manifest, earlier = read_manifest(run), self.record.reports
        if not manifest or (earlier and earlier[-1].marks & _marks(manifest)):
            return
        if message := self._message(run, manifest):
            message.owed = set(recipients)
            self.record.reports = [one for one in earlier if one.alert and one.subject != message.subject]
            self.record.reports.append(message)
            self.save()

    def _message(self, run: Path, manifest: Manifest) -> Message | None:
        attached = _attached(manifest)
        heading, text, content = (
            read_checked(run / name, manifest.files.get(name)) for name in (HEADING, TEXT, attached or TEXT)
        )
        if not (heading and text and content):
            return None
        message = _adapter(Message).validate_json(heading)
        if attached:
            message.attachment = f"{manifest.files[attached][:12]}-{attached}"
            write_durably(self.path / "copy.new", content)
            (self.path / "copy.new").replace(self.path / message.attachment)
        if find_attention(manifest):
            message = replace(message, subject=f"Needs attention · {message.subject}", alert=True)
        return replace(message, body=text.decode(), marks=_marks(manifest))

    def _newest_run(self) -> str:
        return next((run.name for run in reversed(run_folders(self._folder))), "")


def _attached(manifest: Manifest) -> str | None:
    return next((name for name in ATTACHED if name in manifest.files), None)


def _marks(manifest: Manifest) -> set[str]:
    """The same words are the same report if they come with the same file, or from the same data and config.

    So neither `--force` nor an upgrade of a library sends it again.
    """
    files = manifest.files
    words = files.get(TEXT), files.get(HEADING), find_attention(manifest)
    own_files = [digest for name, digest in files.items() if name.startswith("inputs/files/")]
    return {
        digest_of(words, files.get(_attached(manifest) or TEXT)),
        digest_of(words, manifest.sources, manifest.config, own_files),
    }
