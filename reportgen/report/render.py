"""A report's readable files. The libraries that draw and typeset are imported only for the formats asked for."""

from collections.abc import Callable, Sequence
from typing import Any

from reportgen.analysis.findings.whole import Findings
from reportgen.report.look import Look
from reportgen.report.overview import Card
from reportgen.report.results import Results
from reportgen.series.series import Series

SQUEEZES = (1, 0.75, 0.5)
"""The main chart's height, tried in turn until page one fits on its page."""


def render_report(series: Series, findings: Findings, results: Results, look: Look) -> dict[str, bytes]:
    from reportgen.report.pages import report_context

    context = report_context(results, look)

    def draw() -> Any:
        from reportgen.report.figures.gallery import draw_charts
        from reportgen.report.figures.subject import Subject

        return draw_charts(Subject(series, findings, context["units"], context["periods"], look.settings.accent))

    return _render("summary.txt", look.template or "report.html", context, draw, look)


def render_overview(cards: Sequence[Card], results: Results, look: Look) -> dict[str, bytes]:
    from reportgen.report.pages import overview_context

    def draw() -> Any:
        from reportgen.report.figures.gallery import draw_sparkline

        return {card.row["folder"]: draw_sparkline(card.recent, look.settings.accent) for card in cards}

    return _render("overview.txt", "overview.html", overview_context(results, look), draw, look)


def prepare_rendering(formats: Sequence[str]) -> None:
    """Do ahead of time what every report in this process needs."""
    from reportgen.report.pages import compile_templates

    pages = bool({"html", "pdf"} & set(formats))
    compile_templates(pages=pages)
    if pages:
        import reportgen.report.figures.gallery  # noqa: F401
    if "pdf" in formats:
        from reportgen.report.pdf import prepare_pdf

        prepare_pdf()


def _render(
    summary: str, page: str, context: dict[str, Any], draw: Callable[[], Any], look: Look
) -> dict[str, bytes]:
    from reportgen.report.pages import render_page, render_text

    formats = look.settings.formats
    files = {"summary.txt": render_text(summary, context, look).encode()}
    if {"html", "pdf"} & set(formats):
        context = context | {"charts": draw()}
    if "html" in formats:
        files["report.html"] = render_page(page, context | {"medium": "screen", "squeeze": 1}, look).encode()
    if "pdf" in formats:
        from reportgen.report.pdf import write_pdf

        files["report.pdf"] = write_pdf(
            (render_page(page, context | {"medium": "print", "squeeze": squeeze}, look) for squeeze in SQUEEZES),
            look,
        )
    return files
