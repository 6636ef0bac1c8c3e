"""The widths of words, in the PDF's font. A screen's font is seldom wider."""

from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.font_manager import get_font
from matplotlib.ft2font import LoadFlags

FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
SIZE = 10
"""Of a label on paper, in pixels."""


def text_width(text: str) -> float:
    return sum(map(_letter_width, text))


@cache
def has_letter(letter: str) -> bool:
    return bool(get_font(FONTS / "DejaVuSans.ttf").get_char_index(ord(letter)))


@cache
def _letter_width(letter: str) -> float:
    if not has_letter(letter):
        return SIZE
    font = get_font(FONTS / "DejaVuSans.ttf")
    return SIZE * font.load_char(ord(letter), LoadFlags.NO_SCALE).horiAdvance / font.units_per_EM
