"""A report as blocks of finished words and numbers. Sections make them, and every writer reads only these.

A block with nothing in it is false, and is left out.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from reportgen.report.charts import Chart

Role = Literal["plain", "heading", "headline", "finding", "answer", "small", "reference"]
"""A section opens with its `answer`. The `headline` and the `finding`s are also the text of `summary.txt`."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    role: Role = "plain"
    lead: str = ""
    """The word in the margin of a finding."""

    def __bool__(self) -> bool:
        return bool(self.text)


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]
    small: bool = False

    def __bool__(self) -> bool:
        return bool(self.items)


@dataclass(frozen=True)
class Badge:
    text: str
    tone: str = ""
    """The status whose colour it has."""


@dataclass(frozen=True)
class Tile:
    name: str
    number: str
    unit: str
    note: str


@dataclass(frozen=True)
class Cell:
    """A table's cell that holds more than text."""

    lines: Sequence[str | Badge]
    raw: Any
    """What the download holds, as in `Formatted`."""
    folder: str = ""
    """Of the report that it links to."""
    strong: bool = False
    """Whether its row is a total."""

    def __bool__(self) -> bool:
        return bool(self.lines)


@dataclass(frozen=True)
class DataTable:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    """Of text, `Formatted` numbers or `Cell`s."""
    abridged: tuple[str, slice] | None = None
    """The caption and the rows that paper shows of a long table."""

    def __bool__(self) -> bool:
        return bool(self.rows)


@dataclass(frozen=True)
class OwnText:
    """The user's Markdown, which may depend on the medium, and so is filled in by the writer."""

    key: str
    markdown: str


@dataclass(frozen=True)
class Cluster:
    role: Literal["badges", "tiles", "thirds", "fold", "together"]
    """The first three stand side by side. A `fold` is detail, shut on screen. `together` stays on one page."""
    blocks: Sequence["Part"]
    heading: str = ""


Part = Paragraph | Bullets | Badge | Tile | DataTable | Chart | OwnText | Cluster
Parts = Iterator[Part]


@dataclass(frozen=True)
class Section:
    id: str
    heading: str
    blocks: Sequence[Part]
    appendix: bool = False
    """Whether it is one of the closing sections, which stand under the heading of the appendix."""


@dataclass(frozen=True)
class Report:
    title: str
    dateline: str
    front: Sequence[Part]
    sections: Sequence[Section] = ()
    one_page: bool = False
    """Whether the front has page one to itself, and must fit on it."""
    date: str = ""
    """Of the latest period, in ISO form. With the title, it names the downloads."""
    bulletin: str = ""
    """For one of several reports, the way up to the folder of their bulletin."""
    status: str = ""
    """A few words, with which a message's subject begins."""
    alert: bool = False
    """Whether there is an alarm, or a threshold is reached, in data that is current."""


def kept(blocks: Iterable[Part]) -> list[Part]:
    return list(filter(None, blocks))
