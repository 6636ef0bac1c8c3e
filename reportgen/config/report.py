"""The `report` block: what is written, and how it looks."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BeforeValidator, Field, PositiveInt

from reportgen.config.fields import Block, Text, as_list

PACKAGE = Path(__file__).parent.parent
BUILT_IN = PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"
"""Inside the package once it is installed, and beside it in a clone."""
SECTIONS = tomllib.loads((BUILT_IN / "sections.toml").read_text("utf-8"))
OWN_FILES: tuple[str, ...] = ("logo", "font", "outlines", "template")
"""The keys that name a file."""
SectionId: TypeAlias = Literal[tuple(SECTIONS)]  # type: ignore[valid-type]


def _listed(value: Any) -> Any:
    return [word.strip() for word in value.split(",")] if isinstance(value, str) else as_list(value)


def _colour(value: Any) -> Any:
    if value is None:
        raise ValueError('put the colour in quotes, as in "#1f5f8b": YAML reads a bare # as a comment')
    return value


class ReportConfig(Block):
    formats: Annotated[
        tuple[Literal["html", "pdf", "docx", "figures", "json"], ...],
        BeforeValidator(_listed),
        Field(min_length=1),
    ] = ("html", "pdf")
    """What to write beside the data files. `docx` is Word, and `figures` is each chart and table as a file.
    `json` alone writes only those."""
    sections: Annotated[tuple[SectionId, ...], BeforeValidator(_listed)] = tuple(SECTIONS)
    """The sections after page one, in order."""
    author: Text | None = None
    """Shown under the title."""
    background: Text | None = None
    """Markdown for a section before the analysis. It may use the results: `{{ latest.value | number }}`."""
    conclusions: Text | None = None
    """Markdown for a section after the analysis, with the same variables."""
    notes: Text | None = None
    """Markdown for a section of notes, with the same variables."""
    logo: Text | None = None
    """A PNG, JPEG or SVG file for page one."""
    accent: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$"), BeforeValidator(_colour)] = "#1f5f8b"
    """The colour of headings and main lines, in quotes."""
    font: Text | None = None
    """A TTF or OTF file for characters that the built-in font lacks, such as Japanese or Thai."""
    outlines: Text | None = None
    """A GeoJSON file of boundaries, coasts or roads to draw under the map of the sites."""
    paper: Annotated[Literal["A4", "Letter"], BeforeValidator(lambda name: str(name).capitalize())] = "A4"
    """The PDF's page size."""
    template: Text | None = None
    """A Jinja file that extends `report.html` and overrides some of its blocks."""
    group_reports: bool | None = None
    """Whether each series of a bulletin also gets a report of its own. Default: yes, unless `by` was guessed."""
    keep_runs: PositiveInt | None = None
    """Delete all but this many of the newest runs. Default: keep every run."""
