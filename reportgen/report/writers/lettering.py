"""The widths of labels, in the PDF's font. A screen's font is seldom wider."""

from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.ft2font import FT2Font, LoadFlags

from reportgen.report.charts import Labels

FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
SIZE = 10
"""Of a label on paper, in pixels."""
SPACES = "\u2003 \u200a"
"""From the widest to the narrowest."""


def text_width(text: str) -> float:
    return sum(map(_letter_width, text))


def as_one_line(labels: Labels) -> str:
    """The labels, each centred on its pixel by the spaces before it. The PDF's cost is by the box.

    Nothing, if they are not all in Latin letters: another script may change its font, its shapes or its direction.
    """
    if not all(letter < "\u0250" or letter in "−–’" for _, label in labels for letter in label):
        return ""
    line, reached = "", 0.0
    for place, label in labels:
        for space in SPACES:
            count = max(int((place - text_width(label) / 2 + 0.5 - reached) / _letter_width(space)), 0)
            line, reached = line + space * count, reached + count * _letter_width(space)
        line, reached = line + label, reached + text_width(label)
    return line


@cache
def _letter_width(letter: str) -> float:
    font = FT2Font(str(FONTS / "DejaVuSans.ttf"))
    if not font.get_char_index(ord(letter)):
        return SIZE
    return SIZE * font.load_char(ord(letter), LoadFlags.NO_SCALE).horiAdvance / font.units_per_EM
