"""The report as a Word file, with real headings, lists, tables, numbered captions and alt text."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, singledispatchmethod
from io import BytesIO
from itertools import groupby
from typing import Any

from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Emu, Pt, RGBColor
from docx.table import Table
from docx.text.paragraph import Paragraph as Line
from docx.text.run import Run
from PIL import Image, ImageOps

from reportgen.report.assets import asset_name
from reportgen.report.charts import Chart
from reportgen.report.document import Badge, Bullets, Cell, Cluster, DataTable, OwnText, Paragraph, Report, Tile
from reportgen.report.look import Look
from reportgen.report.wording import Wording
from reportgen.report.writers.page_tables import TableColumn, split_columns
from reportgen.report.writers.pictures import Picture
from reportgen.report.writers.prose import Prose, ReadOwnText
from reportgen.report.writers.text import printable
from reportgen.report.writers.word_styles import badge_colours, element, new_document, saved

ROLES = {
    "plain": "Normal", "answer": "Normal", "heading": "Heading 2", "headline": "Headline", "finding": "Finding",
    "small": "Small Print", "reference": "Small Print", "quote": "Quote", "code": "Code",
    "bullet": "List Bullet", "number": "List Number", "continued": "List Continue",
}  # fmt: skip
LOGO = (128, 39)
"""Its room, in points."""


def write_word(report: Report, look: Look, picture: Callable[[Chart], Picture], read: ReadOwnText) -> bytes:
    writer, say = WordWriter(printable(report.title), look, picture, read), Wording()
    writer.open(report, look)
    writer.write_all(report.front)
    headings = []
    for in_appendix, sections in groupby(report.sections, lambda section: section.appendix):
        if in_appendix:
            headings.append(writer.line("Heading 1", say("page.appendix")))
            writer.line("Small Print", say("page.appendix_holds")).paragraph_format.keep_with_next = True
        for section in sections:
            headings.append(writer.line("Heading 1", section.heading))
            writer.write_all(section.blocks)
    if headings and report.one_page:
        headings[0].paragraph_format.page_break_before = True
    return saved(writer.document)


class WordWriter:
    def __init__(self, title: str, look: Look, picture: Callable[[Chart], Picture], read: ReadOwnText) -> None:
        self.document, self._picture, self._read = new_document(title, look), picture, read
        page: Any = self.document.sections[0]
        self._width = Emu(page.page_width - page.left_margin - page.right_margin).pt
        self._style, self._colours = cache(self.document.styles.__getitem__), cache(badge_colours)
        self._captions, self._lists = Counter[str](), dict[int, int]()

    def open(self, report: Report, look: Look) -> None:
        author, logo = look.settings.author, look.settings.logo
        self.document.core_properties.author = printable(author or "")[:255]
        if logo and not logo.lower().endswith(".svg"):
            image = ImageOps.exif_transpose(Image.open(BytesIO(look.assets[asset_name("logo", logo)])))
            image = ImageOps.contain(image.convert("RGBA"), (4 * LOGO[0], 4 * LOGO[1]))
            image.save(file := BytesIO(), "png")
            (line := self.line("Picture")).alignment = WD_ALIGN_PARAGRAPH.RIGHT
            _insert(line, Picture(file.getvalue(), b"", image.width / 4, image.height / 4), LOGO[0], "Logo")
        self.line("Title", report.title)
        self.line("Subtitle", " · ".join(filter(None, [report.dateline, author])))
        _field(self.document.sections[0].footer.paragraphs[0], "PAGE", 1)

    def line(self, style: str, text: str = "", within: Any = None) -> Line:
        """`within` is a cell, whose first paragraph is there already."""
        first = within and within.paragraphs[0]
        line = first if first and not len(first.paragraph_format.element) else None
        line = line or (within or self.document).add_paragraph()
        line.paragraph_format.element.style = self._style(style).style_id
        if text:
            line.add_run(printable(text))
        return line

    def write_all(self, blocks: Iterable[Any]) -> None:
        for block in filter(None, blocks):
            self.write(block)

    @singledispatchmethod
    def write(self, block: Any) -> None:
        raise TypeError(f"There is no way to write a {type(block).__name__} to Word.")

    @write.register
    def _paragraph(self, block: Paragraph) -> None:
        line = self.line(ROLES[block.role])
        if block.lead:
            line.add_run(printable(block.lead) + ("\t" if block.role == "finding" else " ")).bold = True
        line.add_run(printable(block.text))

    @write.register
    def _bullets(self, block: Bullets) -> None:
        for text in block.items:
            line = self.line("List Bullet", text)
            for run in line.runs if block.small else ():
                run.font.size = self._style("Small Print").font.size

    @write.register
    def _own_text(self, block: OwnText) -> None:
        self.write_all(self._read(block))

    @write.register
    def _prose(self, block: Prose) -> None:
        style = ROLES[block.kind] + (f" {min(block.depth, 3)}" if block.depth > 1 else "")
        line = self.line(style)
        if block.kind == "number":
            self._number(line, style, block)
        for span in block.spans:
            run = line.add_run(printable(span.text))
            font, marks = run.font, span.marks
            font.bold, font.italic, font.strike = (mark in marks or None for mark in ("strong", "em", "s"))
            font.name = self._style("Code").font.name if "code_inline" in marks else None
            if span.link:
                _link(run, span.link)

    @write.register
    def _cluster(self, block: Cluster) -> None:
        writers: dict[str, Callable[[Any], None]] = {
            "badges": self._badges, "tiles": self._tiles, "thirds": self._thirds,
            "fold": self.write_all, "together": self.write_all,
        }  # fmt: skip
        if block.blocks:
            writers[block.role](block.blocks)

    @write.register
    def _lone_badge(self, block: Badge) -> None:
        self._badges([block])

    @write.register
    def _lone_tile(self, block: Tile) -> None:
        self._tiles([block])

    @write.register
    def _chart(self, chart: Chart, within: Any = None) -> None:
        self._caption("figure", chart.title, within)
        room = self._width / 3 - 11 if within else self._width
        _insert(self.line("Picture", within=within), self._picture(chart), room, chart.alt)

    @write.register
    def _table(self, table: DataTable) -> None:
        if table.abridged:
            table = DataTable(table.abridged[0], table.header, table.rows[table.abridged[1]])
        for number, columns in enumerate(split_columns(table, paged=True)):
            if table.caption and number:
                self.line("Caption", Wording()("page.continued", caption=table.caption))
            elif table.caption:
                self._caption("table", table.caption)
            grid = self._grid([column.percent for column in columns], "Report Table")
            self._row(grid, table.header, columns, "Table Heading", keep=True)
            for index, row in enumerate(table.rows, 1):
                # A short table stays on one page, and a long one leaves no row alone.
                self._row(grid, row, columns, "Table Text", keep=index < len(table.rows) < 14 or index < 2)
            self.line("After Table")

    def _badges(self, badges: Sequence[Badge]) -> None:
        line = self.line("Headline")
        for badge in badges:
            self._badge(line, badge).bold = True
            line.add_run("  ")

    def _badge(self, line: Line, badge: Badge) -> Run:
        run, (ground, letters) = line.add_run(f"\xa0{printable(badge.text)}\xa0"), self._colours(badge.tone)
        run.font.color.rgb = RGBColor.from_string(letters)
        run.element.rPr.append(element("shd", val="clear", color="auto", fill=ground))  # type: ignore[union-attr]
        return run

    def _tiles(self, tiles: Sequence[Tile]) -> None:
        count = max(len(tiles), 4)
        for tile, cell in zip(tiles, self._grid([100 / count] * len(tiles)).add_row().cells, strict=True):
            self.line("Small Print", tile.name, cell)
            self.line("Tile Number" if len(tile.number) <= 9 else "Headline", tile.number, cell)
            self.line("Small Print", "\n".join(filter(None, [tile.unit, tile.note])), cell)
        self.line("After Table")

    def _thirds(self, charts: Sequence[Chart]) -> None:
        grid = self._grid([100 / 3] * 3)
        for start in range(0, len(charts), 3):
            for chart, cell in zip(charts[start : start + 3], _unbroken_row(grid), strict=False):
                cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
                self._chart(chart, cell)
        self.line("After Table")

    def _grid(self, percents: Sequence[float], style: str | None = None) -> Table:
        grid = self.document.add_table(0, len(percents), style and self._style(style))
        grid.autofit = False
        for column, percent in zip(grid.columns, percents, strict=True):
            column.width = Pt(self._width * percent / 100)
        return grid

    def _row(self, grid: Table, row: Sequence[Any], columns: list[TableColumn], style: str, *, keep: bool) -> None:
        strong = any(isinstance(cell, Cell) and cell.strong for cell in row)
        for column, place in zip(columns, _unbroken_row(grid, heading=style == "Table Heading"), strict=True):
            cell, line = row[column.index], self.line(style, within=place)
            if column.numeric:
                line.alignment, line.paragraph_format.right_indent = WD_ALIGN_PARAGRAPH.RIGHT, Pt(6)
            if keep:
                line.paragraph_format.keep_with_next = True
            for number, part in enumerate(cell.lines if isinstance(cell, Cell) else [str(cell)]):
                if number:
                    line.add_run().add_break()
                run = self._badge(line, part) if isinstance(part, Badge) else line.add_run(printable(part))
                if strong:
                    run.bold = True
                if isinstance(cell, Cell) and cell.folder and not column.index:
                    _link(run, f"{cell.folder}report.docx")

    def _caption(self, kind: str, text: str, within: Any = None) -> None:
        """Numbered by a field, so that Word can list the captions and refer to them."""
        self._captions[kind] += 1
        line = self.line("Caption", Wording()(f"page.{kind}") + " ", within)
        _field(line, f"SEQ {kind.title()} \\* ARABIC", self._captions[kind])
        line.add_run(f". {printable(text)}")

    def _number(self, line: Line, style: str, item: Prose) -> None:
        """Word would count on from the list before."""
        if item.start is not None or item.depth not in self._lists:
            numbering = self.document.part.numbering_part.element
            shared = numbering.num_having_numId(self._style(style).element.pPr.numPr.numId.val)
            own = numbering.add_num(shared.abstractNumId.val)
            own.add_lvlOverride(0).add_startOverride(1 if item.start is None else item.start)
            self._lists[item.depth] = own.numId
        numbered = line.paragraph_format.element.get_or_add_pPr().get_or_add_numPr()
        numbered.get_or_add_ilvl().val, numbered.get_or_add_numId().val = 0, self._lists[item.depth]


def _unbroken_row(grid: Table, *, heading: bool = False) -> Sequence[Any]:
    """The cells of a new row that no page break splits. A heading is repeated on each page."""
    cells = grid.add_row().cells
    (row,) = cells[0].paragraphs[0].paragraph_format.element.xpath("../..")
    row.get_or_add_trPr().extend(map(element, ["cantSplit", "tblHeader"] if heading else ["cantSplit"]))
    return cells


def _insert(line: Line, picture: Picture, room: float, alt: str) -> None:
    """Cropped, so that Word can use the very picture that was made to stand alone."""
    scale, run = min(room / picture.width, 1), line.add_run()
    height = picture.height - sum(picture.said_nearby)
    run.add_picture(BytesIO(picture.png), Pt(scale * picture.width), Pt(scale * height))
    about, image = run.element.xpath(".//wp:docPr | .//a:blip")
    about.set("descr", printable(alt))
    top, bottom = (round(100_000 * band / picture.height) for band in picture.said_nearby)
    image.addnext(parse_xml(f'<a:srcRect {nsdecls("a")} t="{top}" b="{bottom}"/>'))


def _field(line: Line, code: str, shown: int) -> None:
    run, field = line.add_run(str(shown)).element, element("fldSimple", instr=code)
    run.addprevious(field)
    field.append(run)


def _link(run: Run, address: str) -> None:
    link = element("hyperlink", r_id=run.part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
    run.underline = True
    run.element.addprevious(link)
    link.append(run.element)
