"""A report's files, by name. The libraries that draw and typeset are imported only for the formats asked for."""

import gc
import threading
from collections.abc import Collection, Sequence
from functools import partial
from importlib import import_module
from typing import Any

from reportgen.errors import InputError
from reportgen.report import bulletin, sections
from reportgen.report.audience import BULLETIN_ONLY, without_texts_naming
from reportgen.report.bulletin.files import all_series, bulletin_results
from reportgen.report.bulletin.members import Bulletin
from reportgen.report.document import Report
from reportgen.report.look import Look
from reportgen.report.results import RESULT_NAMES, build_results, dump_json
from reportgen.report.subject import Subject
from reportgen.report.tables import dump_table, fitted_table, forecast_table, series_table
from reportgen.report.wording import catalogue
from reportgen.report.writers.text import write_heading, write_text


def render_report(subject: Subject, look: Look) -> dict[str, bytes]:
    series, findings, results = subject.series, subject.findings, build_results(subject)
    look = without_texts_naming(look, BULLETIN_ONLY) if subject.folder else look
    return _write(sections.compose(subject, look), look, results | {"_formats": subject.say.formats}) | {
        "series.csv": dump_table(series_table(series)),
        "fitted.csv": dump_table(fitted_table(series, findings)),
        "forecast.csv": dump_table(forecast_table(findings)),
        "results.json": dump_json(results),
    }


def render_bulletin(whole: Bulletin, look: Look) -> dict[str, bytes]:
    results = bulletin_results(whole)

    def write(absent: Collection[str]) -> dict[str, bytes]:
        own = without_texts_naming(look, absent, unless=BULLETIN_ONLY)
        return _write(bulletin.compose(whole, own), own, results | {"_formats": whole.rosters[0].say.formats})

    if not any(member.card.seat.folder for _, member in whole.each()):
        files = write(())
    else:
        try:
            files = write(RESULT_NAMES - results.keys() | {"group"})
        except InputError:  # A text that the groups took may need a threshold or a model that their total lacks.
            files = write(RESULT_NAMES)
    return files | {"all_series.csv": dump_table(all_series(whole)), "results.json": dump_json(results)}


def prepare_rendering(formats: Sequence[str]) -> None:
    """Do ahead of time what every report in this process needs."""
    catalogue()
    if {"html", "pdf"} & set(formats):
        for name in sections.WRITTEN:
            import_module(f"{sections.__name__}.{name}")
        import_module("reportgen.report.writers.html").prepare_html()
    if "pdf" in formats:
        import_module("reportgen.report.writers.pdf").prepare_pdf()
    if {"docx", "figures"} & set(formats):
        import_module(f"reportgen.report.writers.{'word' if 'docx' in formats else 'figure_files'}")


def _write(report: Report, look: Look, variables: dict[str, Any]) -> dict[str, bytes]:
    files = {"summary.txt": write_text(report).encode(), "inputs/message.json": dump_json(write_heading(report))}
    if {"html", "pdf"} & set(look.settings.formats):
        from reportgen.report.writers.html import page_writer
        from reportgen.report.writers.page_one import stretches
        from reportgen.report.writers.pdf import write_pdf

        write_page = page_writer(report, look, variables)
        if "html" in look.settings.formats:
            files["report.html"] = write_page("screen", 1).encode()
        if "pdf" in look.settings.formats:
            files["report.pdf"] = write_pdf(write_page, look, stretches(report, look))
            if threading.active_count() > 1:
                gc.collect()  # Or else Pango's objects could be freed in one thread while another typesets.
    if {"docx", "figures"} & set(look.settings.formats):
        files |= _write_from_pictures(report, look, variables)
    return files


def _write_from_pictures(report: Report, look: Look, variables: dict[str, Any]) -> dict[str, bytes]:
    from reportgen.report.writers.figure_files import write_figures
    from reportgen.report.writers.html import users_variables
    from reportgen.report.writers.pictures import picturing
    from reportgen.report.writers.prose import read_own_text

    read = partial(read_own_text, variables=users_variables(report, look, variables))
    with picturing(look) as picture:
        files = write_figures(report, picture, read) if "figures" in look.settings.formats else {}
        if "docx" in look.settings.formats:
            from reportgen.report.writers.word import write_word

            files["report.docx"] = write_word(report, look, picture, read)
    return files
