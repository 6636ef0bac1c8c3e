"""Findings into blocks. A section is a module with `write(subject, say)`, named in `templates/sections.toml`."""

from dataclasses import replace
from importlib import import_module

from reportgen.config.report import SECTIONS
from reportgen.report.document import OwnText, Report, Section, kept
from reportgen.report.look import Look
from reportgen.report.sections import summary
from reportgen.report.subject import Subject

OWN_TEXTS = ("background", "conclusions", "notes")
WRITTEN = [name for name, keys in SECTIONS.items() if name not in OWN_TEXTS and not keys.get("bulletin_only")]


def compose(subject: Subject, look: Look) -> Report:
    """A section with nothing to say is left out. Page one is all that the data files need."""
    subject = replace(subject, outlines=look.outlines) if look.outlines else subject
    about = subject.series.about
    title, group = look.title or about.title or about.label, ", ".join(name for _, name in about.group)
    sections = (_section(name, subject, look) for name in dict.fromkeys(look.settings.sections) if look.has_pages)
    badges = summary.badges(subject)
    return Report(
        title if group.casefold() in title.casefold() else f"{title}: {group}",
        summary.dateline(subject),
        kept(summary.write(subject, subject.say.about("summary"))),
        _with_appendix([section for section in sections if section.blocks]),
        one_page=bool(subject.varied),
        date=subject.findings.latest.date if subject.findings.latest else "",
        bulletin="../" * subject.folder.count("/"),
        status=", ".join(badge.text for badge in badges),
        alert=any(badge.tone.startswith("far") for badge in badges),
    )


def _with_appendix(sections: list[Section]) -> list[Section]:
    """The user's order holds, so the appendix is only what follows the last of the reader's sections."""
    last = max((at for at, one in enumerate(sections) if not SECTIONS[one.id].get("appendix")), default=-1)
    return [replace(one, appendix=at > last) for at, one in enumerate(sections)]


def _section(name: str, subject: Subject, look: Look) -> Section:
    say = subject.say.about(name)
    if name in WRITTEN:
        return Section(name, say("heading"), kept(import_module(f"{__name__}.{name}").write(subject, say)))
    text = name in OWN_TEXTS and getattr(look.settings, name)
    return Section(name, say("heading"), [OwnText(f"report.{name}", text)] if text else [])
