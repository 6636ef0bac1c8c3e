"""The report as one self-contained page, for a screen or for the PDF's typesetter."""

from collections.abc import Callable
from functools import cache, partial
from io import BytesIO
from typing import Any
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from reportgen.errors import InputError
from reportgen.report.assets import asset_name
from reportgen.report.document import Report
from reportgen.report.look import Look
from reportgen.report.wording import Wording
from reportgen.report.writers.page_one import stretched
from reportgen.report.writers.plot_area import Drawing
from reportgen.report.writers.sandbox import environment_for, template_errors
from reportgen.version import VERSION


def page_writer(report: Report, look: Look, variables: dict[str, Any]) -> Callable[[str, float], str]:
    """Gives the page for a `medium`, with its main chart's height times `squeeze`. Each chart is drawn once."""
    settings, environment = look.settings, environment_for(look.assets if look.template else {})
    context = users_variables(report, look, variables) | {
        # An underscore keeps a name from those that the user's template sets.
        "_ink": legible(settings.accent),
        "_say": Wording(),
        "_draw": cache(partial(Drawing, accent=settings.accent)),
    }

    def write(medium: str, squeeze: float) -> str:
        with template_errors():
            template = environment.get_template(look.template or "report.html")
            return template.render(context, _document=stretched(report, squeeze), medium=medium, squeeze=squeeze)

    return write


def users_variables(report: Report, look: Look, results: dict[str, Any]) -> dict[str, Any]:
    return results | {
        "title": report.title,
        "report": look.settings.model_dump(include={"formats", "sections", "author", "accent", "paper"}),
        "logo": _checked_logo(look),
        "font": look.embedded("font"),
        "version": VERSION,
    }


def prepare_html() -> None:
    for name in ("report.html", "section blocks", "layout.html", "parts.html"):
        environment_for({}).get_template(name)


def _checked_logo(look: Look) -> str | None:
    """A browser would show a broken picture, and say nothing."""
    if name := look.settings.logo:
        content = look.assets[asset_name("logo", name)]
        try:
            if name.lower().endswith(".svg"):
                ElementTree.fromstring(content)
            else:
                Image.open(BytesIO(content)).load()
        except (OSError, SyntaxError, Image.DecompressionBombError):
            raise InputError(f"The logo {name} is damaged, or is not the picture that its name says.") from None
    return look.embedded("logo")


def legible(colour: str) -> str:
    """The accent, darkened until text in it has WCAG's contrast of 4.5 on the palest grey in use."""
    channels = np.array(list(bytes.fromhex(colour[1:])))
    while (channels / 255) ** 2.2 @ (0.2126, 0.7152, 0.0722) > 0.15:
        channels = (channels * 0.95).astype(int)
    return f"#{bytes(channels.tolist()).hex()}"
