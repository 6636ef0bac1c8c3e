"""A report's readable files. The libraries that draw and typeset are imported only for the formats asked for."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any

from reportgen.config.report import SECTIONS
from reportgen.report import sections
from reportgen.report.cards import Overview
from reportgen.report.document import Report
from reportgen.report.look import Look
from reportgen.report.results import build_results
from reportgen.report.sections import overview
from reportgen.report.subject import Subject
from reportgen.report.wording import catalogue
from reportgen.report.writers.text import write_text


def render_report(subject: Subject, look: Look) -> dict[str, bytes]:
    has_own = look.template or any(getattr(look.settings, name) for name in sections.OWN_TEXTS)
    variables = build_results(subject) | {"formats": subject.say.formats} if has_own else {}
    return _write(sections.compose(subject, look), look, variables)


def render_overview(groups: Overview, look: Look) -> dict[str, bytes]:
    """The user's template is for the groups' reports."""
    plain = replace(look, settings=look.settings.model_copy(update={"template": None}))
    return _write(overview.compose(groups, look.title), plain, {})


def prepare_rendering(formats: Sequence[str]) -> None:
    """Do ahead of time what every report in this process needs."""
    catalogue()
    if {"html", "pdf"} & set(formats):
        for name in SECTIONS.keys() - set(sections.OWN_TEXTS):
            import_module(f"{sections.__name__}.{name}")
        import_module("reportgen.report.writers.html").prepare_html()
    if "pdf" in formats:
        import_module("reportgen.report.writers.pdf").prepare_pdf()


def _write(report: Report, look: Look, variables: dict[str, Any]) -> dict[str, bytes]:
    files = {"summary.txt": write_text(report).encode()}
    if look.has_pages:
        from reportgen.report.writers.html import page_writer
        from reportgen.report.writers.pdf import write_pdf

        write_page = page_writer(report, look, variables)
        if "html" in look.settings.formats:
            files["report.html"] = write_page("screen", 1).encode()
        if "pdf" in look.settings.formats:
            files["report.pdf"] = write_pdf(write_page, look)
    return files
