"""An empty Word document with the report's page and styles, and that document as bytes that repeat."""

import re
from datetime import datetime
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm, Pt, RGBColor

from reportgen.config.report import BUILT_IN
from reportgen.report.look import Look
from reportgen.report.writers.html import legible

PAPER = {"A4": (210, 297), "Letter": (215.9, 279.4)}
MARGIN = 17
TEXT, MUTED, ACCENTED = "1d242b", "535e69", ""
STYLES = {
    # Size, colour, bold, and the space before and after.
    "Normal": (10, TEXT, False, 0, 6),
    "Title": (20, ACCENTED, True, 0, 3),
    "Subtitle": (10, MUTED, False, 0, 12),
    "Heading 1": (14, ACCENTED, True, 16, 5),
    "Heading 2": (10.5, TEXT, True, 10, 3),
    "Caption": (9.5, TEXT, True, 10, 3),
    "Footer": (8, MUTED, False, 0, 0),
    "Headline": (12, TEXT, False, 6, 10),
    "Finding": (10, TEXT, False, 0, 5),
    "Small Print": (8.5, MUTED, False, 0, 4),
    "Picture": (10, TEXT, False, 0, 6),
    "Code": (9, TEXT, False, 0, 6),
    "Tile Number": (18, TEXT, True, 0, 0),
    "Table Text": (8.5, TEXT, False, 1, 1),
    "Table Heading": (8.5, MUTED, True, 1, 1),
    "After Table": (4, TEXT, False, 0, 2),
}
KEPT = re.compile(r"Normal.*|Default Paragraph Font|No List|Header|Quote|Heading 3|List (Bullet|Number|Con).*")
"""Of the other styles in python-docx's template. The rest would slow every look-up."""
TABLE_STYLE = """<w:style {} w:type="table" w:customStyle="1" w:styleId="ReportTable">
<w:name w:val="Report Table"/><w:basedOn w:val="TableNormal"/>
<w:tblPr><w:tblBorders><w:bottom w:val="single" w:sz="4" w:color="8A949E"/>
<w:insideH w:val="single" w:sz="2" w:color="E4E7EA"/></w:tblBorders>
<w:tblCellMar><w:left w:w="70" w:type="dxa"/><w:right w:w="70" w:type="dxa"/></w:tblCellMar></w:tblPr>
<w:tblStylePr w:type="firstRow"><w:tcPr><w:tcBorders><w:bottom w:val="single" w:sz="6" w:color="8A949E"/>
</w:tcBorders><w:vAlign w:val="bottom"/></w:tcPr></w:tblStylePr></w:style>"""
SPARE_PARTS = ("thumbnail", "stylesWithEffects", "customXml", "extended-properties")


def element(tag: str, **attributes: object) -> BaseOxmlElement:
    """For what python-docx has no call for."""
    made = parse_xml(f"<w:{tag} {nsdecls('w')}/>")
    for name, value in attributes.items():
        made.set(qn(name.replace("_", ":") if "_" in name else f"w:{name}"), str(value))
    return made


def new_document(title: str, look: Look) -> Document:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = map(Mm, PAPER[look.settings.paper])
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(MARGIN)
    page.footer_distance = Mm(MARGIN / 2)
    about = document.core_properties
    about.title, about.author, about.comments, about.language = title[:255], "", "", "en"
    about.created = about.modified = datetime(1980, 1, 1)
    for setting in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    for relations in (document.part.rels, document.part.package.rels):
        for key in [key for key, one in relations.items() if one.reltype.endswith(SPARE_PARTS)]:
            del relations[key]
    _set_styles(document, legible(look.settings.accent)[1:])
    return document


def badge_colours(tone: str) -> tuple[str, str]:
    """The ground and the letters, as the page has them."""
    rules = (BUILT_IN / "style/common.css").read_text("utf-8")
    colours = {
        name: (ground, letters * (6 // len(letters)))
        for names, ground, letters in re.findall(r"(?m)^([^{\n]*){[^}]*background: #(\w+); color: #(\w+)", rules)
        for name in re.findall(r"[\w-]+", names)
    }
    return colours.get("-".join(tone.split()), colours["status"])


def saved(document: Document) -> bytes:
    """Packed again, since python-docx stamps each part with the time."""
    document.save(stamped := BytesIO())
    with ZipFile(stamped) as source, ZipFile(file := BytesIO(), "w") as target:
        for name in source.namelist():
            entry = ZipInfo(name)
            entry.create_system = 0
            target.writestr(entry, source.read(name), ZIP_STORED if name.endswith(".png") else ZIP_DEFLATED)
    return file.getvalue()


def _set_styles(document: Document, accent: str) -> None:
    styles = document.styles
    for style in list(styles):
        if style.name not in STYLES and not KEPT.fullmatch(style.name):
            style.delete()
    for unwanted in styles.element.xpath("w:style/w:link | w:style/w:pPr/w:pBdr | w:style/w:rPr/w:spacing"):
        unwanted.getparent().remove(unwanted)
    for name, (size, colour, bold, before, after) in STYLES.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style = None if name == "Normal" else styles["Normal"]
        font, layout = style.font, style.paragraph_format
        font.size, font.bold, font.italic = Pt(size), bold, False
        font.color.rgb = RGBColor.from_string(colour or accent)
        layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), 1
    styles["Normal"].font.name, styles["Code"].font.name = "Calibri", "Consolas"
    styles["Caption"].paragraph_format.keep_with_next = True
    styles["Footer"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    finding = styles["Finding"].paragraph_format
    finding.left_indent, finding.first_line_indent = Pt(72), Pt(-72)
    styles.element.append(parse_xml(TABLE_STYLE.format(nsdecls("w"))))
