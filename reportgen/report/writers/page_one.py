"""The height of page one's chart, which takes up the room that the words leave on the paper.

It is estimated from the sizes in print.css, since a second layout would double the time of the PDF.
"""

from dataclasses import replace
from math import ceil

from reportgen.report.charts import Chart
from reportgen.report.document import Cluster, Paragraph, Part, Report, Tile
from reportgen.report.look import Look
from reportgen.report.writers.lettering import SIZE, text_width

PAPERS = {"A4": (665, 994), "Letter": (687, 927)}
"""Inside page one's margins, in pixels."""
SPARE, MOST = 36, 1.6
FALLBACKS = (1, 0.8, 0.65, 0.5)


def stretches(report: Report, look: Look) -> list[float]:
    """The factors to try in turn, until page one fits. What a template or a font adds cannot be known."""
    if not (chart := _main_chart(report)):
        return [1]
    width, height = PAPERS[look.settings.paper]
    used = 40.0 + 27 * _lines(report.title, 25, width - 186 * bool(look.settings.logo))
    used += sum(_height(block, width) for block in report.front)
    first = 1 + (height - SPARE - used) / chart.panels[0].height
    first = min(max(first, FALLBACKS[-1]), 1 if look.template or look.settings.font else MOST)
    return [first, *(factor for factor in FALLBACKS if factor < first)]


def stretched(report: Report, factor: float) -> Report:
    if factor == 1 or not (chart := _main_chart(report)):
        return report
    top, *others = chart.panels
    new = replace(chart, panels=[replace(top, height=round(top.height * factor)), *others])
    return replace(report, front=[new if block is chart else block for block in report.front])


def _main_chart(report: Report) -> Chart | None:
    return next((block for block in report.front if report.one_page and isinstance(block, Chart)), None)


def _height(block: Part, width: int) -> float:
    match block:
        case Paragraph(role="headline"):
            return 34 + 21.7 * _lines(block.text, 15, width)
        case Paragraph():
            return 17 + 18 * _lines(block.text, 12.5, width - 93)
        case Chart():
            keys = "____".join([block.panels[0].y_title, *(mark.label for mark in block.legend)])
            words = 18 * _lines(block.title, 14, width) + 15 * _lines(keys, SIZE, width)
            return 15 + words + sum(panel.height + 22 for panel in block.panels)
        case Cluster(role="tiles"):
            return max(_height(tile, width // 4 - 18) for tile in block.blocks)
        case Tile():
            return 51 + 15.5 * sum(_lines(text, 10.7, width) for text in (block.name, block.unit, block.note))
    return 46


def _lines(text: str, size: float, width: int) -> int:
    """A wrapped line loses about half a word."""
    length = text_width(text) * size / SIZE
    return ceil(length / (width if length <= width else width - 2 * size))
