"""Tick labels measured in the PDF's font, which matplotlib ships."""

from functools import cache
from itertools import pairwise
from pathlib import Path
from string import ascii_letters, digits, punctuation

import matplotlib
from matplotlib.ft2font import FT2Font, LoadFlags

Labels = tuple[tuple[float, str], ...]
"""Each with its place."""
FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
SIZE, MARGIN = 10, 40
"""In pixels: the labels' type size, and how far their line reaches to the left of the plot."""
SPACES = "\u2003\u2009"


@cache
def _widths() -> dict[str, float]:
    """Measured all at once, as an open font cannot be shared with other threads or with forked workers."""
    font = FT2Font(str(FONTS / "DejaVuSans.ttf"))
    font.set_size(SIZE, 72)
    letters = f"{ascii_letters}{digits}{punctuation} −{SPACES}"
    return {one: font.load_char(ord(one), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 for one in letters}


def text_width(text: str) -> float:
    """Of a tick's label, which holds only numbers, dates and English words."""
    return sum(map(_widths().__getitem__, text))


def spaced_apart(labels: Labels, width: int) -> Labels:
    """Every label, or every second or third, so that none touches the next. Places are in percent of `width`."""
    for stride in range(1, len(labels)):
        pairs = pairwise(labels[::stride])
        if all((x2 - x1) * width / 100 > text_width(one + two) / 2 + 8 for (x1, one), (x2, two) in pairs):
            return labels[::stride]
    return labels[:1]


def as_one_line(labels: Labels, width: int) -> str:
    """The labels, moved to their places by spaces. A box for each would add a seventh to the PDF's time."""
    line = ""
    for place, label in labels:
        for space in SPACES:
            room = MARGIN + place * width / 100 - text_width(label) / 2 - text_width(line)
            line += space * int((room + 1) / text_width(space))
        line += label
    return line
