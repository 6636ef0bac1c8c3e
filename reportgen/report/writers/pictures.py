"""Charts as SVG and PNG files. The same chart gives the same bytes, whatever the user's matplotlib settings."""

import logging
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from PIL import Image

from reportgen.errors import InputError
from reportgen.report.assets import asset_name
from reportgen.report.charts import Chart
from reportgen.report.look import Look
from reportgen.report.writers.figure import draw_figure
from reportgen.report.writers.figure_plan import EDGE, FigurePlan
from reportgen.report.writers.text import printable

log = logging.getLogger("reportgen")
DPI = 300


@dataclass(frozen=True)
class Picture:
    png: bytes
    svg: bytes
    """Empty where it is not asked for."""
    width: float
    height: float
    """In points."""
    said_nearby: tuple[float, float] = (0, 0)
    """The bands at the top and the bottom that only repeat a report's words: the title, and some legends."""


@contextmanager
def picturing(look: Look) -> Iterator[Callable[[Chart], Picture]]:
    """Within the block each chart is drawn once, for Word and for its own files."""
    with ExitStack() as held:
        held.enter_context(matplotlib.style.context(["default", {"svg.hashsalt": "reportgen"}]))
        warned = held.enter_context(warnings.catch_warnings(record=True))
        warnings.filterwarnings("always", "Glyph .* missing|Matplotlib currently does not support")
        yield cache(partial(_picture, look=look, font=_own_font(look, held)))
    if any("missing" in str(warning.message) for warning in warned):
        log.warning("The figures' font lacks some of their characters, which show as boxes. Set `report.font`.")


def _own_font(look: Look, held: ExitStack) -> Path | None:
    """matplotlib takes a font only as a file."""
    if not (name := look.settings.font):
        return None
    content = look.assets[asset_name("font", name)]
    try:
        FT2Font(BytesIO(content))
    except RuntimeError:
        raise InputError(f"The font {name} is damaged, or is not a TTF or OTF file.") from None
    path = Path(held.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)), "font")
    path.write_bytes(content)
    return path


def _picture(chart: Chart, look: Look, font: Path | None) -> Picture:
    figure = draw_figure(chart, look.settings.accent, font)
    svg = _svg(figure, chart) if "figures" in look.settings.formats else b""
    plan = FigurePlan(chart, font)
    legend = EDGE + plan.legend_band - 2 if chart.explained and plan.legend_band else 0
    return Picture(_png(figure), svg, plan.width, plan.height, (plan.title_band, legend))


def _svg(figure: Figure, chart: Chart) -> bytes:
    about = {"Title": printable(chart.title), "Description": printable(chart.alt), "Date": None}
    figure.savefig(file := BytesIO(), format="svg", metadata=about)
    return file.getvalue()


def _png(figure: Figure) -> bytes:
    figure.set_dpi(DPI)
    (canvas := FigureCanvasAgg(figure)).draw()
    image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")
    # A chart is mostly runs of one colour, and looking only for those takes far less time.
    image.save(file := BytesIO(), "png", dpi=(DPI, DPI), compress_type=zlib.Z_RLE)
    return file.getvalue()
