"""HTML to PDF with WeasyPrint. Everything is in the page already, so it may read no file and no address."""

import atexit
import io
import logging
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any

from reportgen.config.report import BUILT_IN
from reportgen.errors import InputError, RunError
from reportgen.report.look import Look
from reportgen.report.writers.lettering import FONTS

log = logging.getLogger("reportgen")
INSTALL_PANGO = {
    "darwin": (
        "brew install pango, and unless Python is Homebrew's too: "
        'export DYLD_FALLBACK_LIBRARY_PATH="$(brew --prefix)/lib"'
    ),
    "win32": "install MSYS2, then run in its UCRT64 shell: pacman -S mingw-w64-ucrt-x86_64-pango",
}
INSTALL_ON_LINUX = (
    "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 (on Fedora: sudo dnf install pango)"
)
SAMPLE = f"<h1>a</h1><p>{'Some words. ' * 30}<table><tr><td><img src='data:image/svg+xml,<svg><path/></svg>'>a"
FACES = {
    "DejaVuSans.ttf": "",
    "DejaVuSans-Bold.ttf": "font-weight: bold",
    "DejaVuSans-Oblique.ttf": "font-style: italic",
}
_one_at_a_time = threading.Lock()
"""Threads would share the fonts, the log and the clock."""


def write_pdf(write_page: Callable[[str, float], str], look: Look, squeezes: Sequence[float]) -> bytes:
    """`squeezes` are tried in turn, until page one fits on its page."""
    weasyprint = _load()
    # A font of the user's stays registered, so reports with different fonts must not share a typesetter.
    declares_font = look.settings.font or any(b"@font-face" in content for content in look.assets.values())
    fonts, stylesheet = _typesetter(tuple(look.assets.items()) if declares_font else ())
    fetcher = weasyprint.urls.URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)
    try:
        with _one_at_a_time, _checked_log(look), _fixed_clock():
            for squeeze in squeezes:
                html = weasyprint.HTML(string=write_page("print", squeeze), url_fetcher=fetcher)
                document = html.render(fonts, stylesheets=[stylesheet])
                if not any("summary-end" in page.anchors for page in document.pages[1:]):
                    break
            return document.write_pdf()
    except weasyprint.urls.FatalURLFetchingError as error:
        raise InputError(
            f"{str(error)[:200]}: a report reads nothing from the network, and only files that its template names "
            "by a plain relative path."
        ) from None


def prepare_pdf() -> None:
    """The first document of a process also pays for Pango's start and for WeasyPrint's late imports."""
    fonts, stylesheet = _typesetter(())
    with _checked_log(None):
        _load().HTML(string=SAMPLE).write_pdf(font_config=fonts, stylesheets=[stylesheet])


@cache
def _load() -> Any:
    try:
        with redirect_stdout(io.StringIO()):
            import weasyprint
            import weasyprint.text.fonts
    except (OSError, ImportError) as error:
        raise RunError(
            f"The PDF needs WeasyPrint and its Pango library, which could not be loaded ({str(error)[:90]}). "
            f"To install Pango: {INSTALL_PANGO.get(sys.platform, INSTALL_ON_LINUX)}. "
            "Until then, --format html works."
        ) from None
    return weasyprint


@cache
def _typesetter(_assets: tuple[tuple[str, bytes], ...]) -> tuple[Any, Any]:
    weasyprint = _load()
    faces = "".join(
        f'@font-face {{ font-family: Report; src: url("{(FONTS / file).as_uri()}"); {style} }}'
        for file, style in FACES.items()
    )
    rules = "".join((BUILT_IN / "style" / name).read_text("utf-8") for name in ("common.css", "print.css"))
    fonts = weasyprint.text.fonts.FontConfiguration()
    # It keeps copies of the fonts in a temporary folder, and an exit need not destroy what a cache holds.
    atexit.register(fonts.__del__)
    return fonts, weasyprint.CSS(string=faces + rules, font_config=fonts)


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.records: list[logging.LogRecord] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.records.append(record)


@contextmanager
def _checked_log(look: Look | None) -> Iterator[None]:
    """WeasyPrint only logs a broken picture or a missing letter, and nobody reads the log of a scheduled run."""
    collector, logger = _Collector(), logging.getLogger("weasyprint")
    logger.addHandler(collector)
    try:
        yield
    finally:
        logger.removeHandler(collector)
    for record in collector.records:
        if record.levelno >= logging.ERROR or "cannot be loaded" in record.getMessage():
            problem = re.sub(r"data:[^\s'\"]{40,}", "(embedded)", record.getMessage())[:300]
            own = ", ".join(Path(name).name for name in look.assets) if look else ""
            raise InputError(f"The PDF could not be made: {problem}. Check {own}.") if own else RunError(problem)
    if any(".notdef" in record.getMessage() for record in collector.records):
        log.warning("No installed font has some of the PDF's characters, which show as boxes. Set `report.font`.")


@contextmanager
def _fixed_clock() -> Iterator[None]:
    """Without HarfBuzz's subsetter, fontTools stamps the time into each font."""
    before = os.environ.get("SOURCE_DATE_EPOCH")
    os.environ["SOURCE_DATE_EPOCH"] = "0"
    try:
        yield
    finally:
        del os.environ["SOURCE_DATE_EPOCH"]
        if before is not None:
            os.environ["SOURCE_DATE_EPOCH"] = before
