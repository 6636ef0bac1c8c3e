"""Fill the templates."""

import re
from io import BytesIO
from typing import Any
from xml.etree import ElementTree

from markupsafe import Markup

from reportgen.analysis import thresholds
from reportgen.errors import InputError
from reportgen.report.assets import asset_name
from reportgen.report.look import Look
from reportgen.report.numbers import JOINER, Units
from reportgen.report.periods import Periods
from reportgen.report.results import Results
from reportgen.report.sandbox import environment_for, template_errors
from reportgen.version import VERSION

OWN_SECTIONS = ("background", "conclusions", "notes")
LIMITS = {name.lower(): value for name, value in vars(thresholds).items() if name.isupper()}


def report_context(results: Results, look: Look) -> dict[str, Any]:
    series = results["series"]
    title, group = look.title or series["label"], ", ".join(results["group"].values())
    return {
        **results,
        **_common(look),
        "results": results,
        "title": title if group.casefold() in title.casefold() else f"{title}: {group}",
        "units": _units(series, _spread(results)),
        "periods": Periods(series["every"], series["season_start"]),
    }


def overview_context(results: Results, look: Look) -> dict[str, Any]:
    groups = [row | {"units": _units(row["series"], row["spread"])} for row in results["groups"]]
    return {
        **results,
        **_common(look),
        "groups": groups,
        "title": look.title,
        "periods": Periods(groups[0]["series"]["every"]),
    }


def render_page(name: str, context: dict[str, Any], look: Look) -> str:
    environment = environment_for(look.assets)
    with template_errors():
        own = _own_sections(context, look) if "results" in context else {}
        page = environment.get_template(name).render(context, own=own)
    # WeasyPrint breaks a line after its first word if only a closing space does not fit.
    return re.sub(r"(?<!\s)\s+(?=</(?:p|li|figcaption)>)", "", page)


def render_text(name: str, context: dict[str, Any], look: Look) -> str:
    """Each paragraph of the template as one line of plain text."""
    paragraphs = re.findall(r"(?s)<p>(.*?)</p>", environment_for(look.assets).get_template(name).render(context))
    lines = (Markup(paragraph).striptags().replace(JOINER, "") for paragraph in paragraphs)
    return "\n\n".join(filter(None, lines)) + "\n"


def compile_templates(*, pages: bool) -> None:
    environment = environment_for({})
    for name in environment.loader.loaders[0].list_templates():  # type: ignore[union-attr]
        if (pages or name.startswith(("prose/", "summary"))) and not name.startswith("overview"):
            environment.get_template(name)


def _common(look: Look) -> dict[str, Any]:
    settings = look.settings
    return {
        "report": settings.model_dump(include={"formats", "sections", "author", "accent", "paper"})
        | {"ink": _legible(settings.accent)},
        "logo": _checked_logo(look),
        "font": look.embedded("font"),
        "limits": LIMITS,
        "version": VERSION,
    }


def _checked_logo(look: Look) -> str | None:
    """A browser would show a broken picture, and say nothing."""
    if name := look.settings.logo:
        from PIL import Image

        content = look.assets[asset_name("logo", name)]
        try:
            if name.lower().endswith(".svg"):
                ElementTree.fromstring(content)
            else:
                Image.open(BytesIO(content)).load()
        except (OSError, SyntaxError, Image.DecompressionBombError):
            raise InputError(f"The logo {name} is damaged, or is not the picture that its name says.") from None
    return look.embedded("logo")


def _legible(colour: str) -> str:
    """The accent, darkened until text in it has WCAG's contrast of 4.5 on the palest grey in use."""
    channels = list(bytes.fromhex(colour[1:]))
    while (
        sum(
            weight * (channel / 255) ** 2.2
            for weight, channel in zip((0.2126, 0.7152, 0.0722), channels, strict=True)
        )
        > 0.15
    ):
        channels = [int(channel * 0.95) for channel in channels]
    return f"#{bytes(channels).hex()}"


def _spread(results: Results) -> float | None:
    """The standard deviation or, for a smooth series, less: its forecast's limits must not round to one number."""
    spread = results["description"] and results["description"]["summary"]["sd"]
    widths = [period["hi80"] - period["lo80"] for period in results["forecast"].get("periods", ())]
    return min(spread, max(2 * max(widths), spread / 10)) if spread and widths else spread


def _units(series: Results, spread: float | None) -> Units:
    return Units(series["label"], series["unit"], series["per"], spread, series["whole_numbers"])


def _own_sections(context: dict[str, Any], look: Look) -> dict[str, Markup]:
    texts = {key: text for key in OWN_SECTIONS if (text := getattr(look.settings, key))}
    if not texts:
        return {}
    from reportgen.report.markdown import render_markdown

    environment = environment_for(look.assets)
    table = environment.get_template("parts.html").make_module(context).table  # type: ignore[attr-defined]
    return {
        key: render_markdown(text, f"report.{key}", environment, context, table) for key, text in texts.items()
    }
