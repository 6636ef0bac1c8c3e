"""The widths of words, in the PDF's font. A screen's font is seldom wider."""

import re
from functools import cache, lru_cache
from pathlib import Path

import matplotlib
from matplotlib.font_manager import get_font
from matplotlib.ft2font import LoadFlags

from reportgen.report.charts import Labels

FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
SIZE = 10
"""Of a label on paper, in pixels."""
EM_SPACE, HAIR_SPACE = "\u2003", "\u200a"
LATIN = re.compile(r"[ -~\xa0-\xac\xae-\u024f−–’“”≤≥€]*")
"""Another script may change its font, its shapes or its direction, so that its width is not known."""


def text_width(text: str) -> float:
    return sum(map(_letter_width, text))


def as_one_line(texts: Labels) -> str:
    """`LATIN` texts, each brought to its pixel by the spaces before it. The PDF's cost is by the box."""
    line, reached = "", 0.0
    for left, text in texts:
        piece = _spaces(round(left - reached, 1)) + text
        line, reached = line + piece, reached + text_width(piece)
    return line


@lru_cache(4096)
def _spaces(width: float) -> str:
    """The mixture of three kinds that comes nearest."""
    mixtures = []
    for plain in range(1, 7):
        wide, rest = divmod(max(width - text_width(" " * plain), 0), text_width(EM_SPACE))
        mixtures.append(" " * plain + EM_SPACE * int(wide) + HAIR_SPACE * round(rest / text_width(HAIR_SPACE)))
    return min(["", *mixtures], key=lambda spaces: abs(text_width(spaces) - width))


@cache
def has_letter(letter: str) -> bool:
    return bool(get_font(FONTS / "DejaVuSans.ttf").get_char_index(ord(letter)))


@cache
def _letter_width(letter: str) -> float:
    if not has_letter(letter):
        return SIZE
    font = get_font(FONTS / "DejaVuSans.ttf")
    return SIZE * font.load_char(ord(letter), LoadFlags.NO_SCALE).horiAdvance / font.units_per_EM
