"""Text whose columns are aligned by spaces, rewritten line for line with tabs."""

import re
from collections import Counter
from statistics import mode

import numpy as np

from reportgen.table.cells import is_figure, is_missing, is_words
from reportgen.table.dates import glance
from reportgen.table.readers.header import COMMENT

Span = tuple[int, int]
_WORD = re.compile(r'"[^"]*"|\S+')
_CELL = re.compile(r'"[^"]*"|-?\d*\.\d+(?=-\d*\.\d)|[^\W\d_][^\s\d]*(?: [^\W\d_][^\s\d]*)+(?!\S)|\S+')
"""Words with single spaces between them, as in `New York`, are one cell. `23.4-0.4` is two."""
_GAP = re.compile(r"\S  +\S")
_SPACED_THEN_TABBED = re.compile(r"\w+ +\d+ +\d+[ \d]*\t")
_SAMPLE = 2000


def is_aligned(lines: list[str], separator: str) -> bool:
    """Whether spaces part the rows' cells, where the separator that was found does not."""
    rows = [line.strip() for line in lines[len(lines) // 2 :] if re.search(r"\d", line)]
    if separator == "\t" and rows and all(map(_SPACED_THEN_TABBED.match, rows)):
        # A header that has only tabs, or cells such as `June 3 2024`, show that the spaces lie within a cell.
        others = (line for line in lines if "\t" in line.strip() and not _SPACED_THEN_TABBED.match(line.strip()))
        return not any(map(is_words, others)) and not (rows[0][0].isalpha() and _are_dates(rows))
    if separator == ",":
        # Commas that only stand inside numbers, or in prose, separate nothing.
        parted = any(re.search(r"\D,\S|,[^\d\s]", line) for line in lines) or not any(map(_GAP.search, rows))
    if (separator != "," or parted) and 2 * sum(separator in row for row in rows) >= len(rows):
        return False
    if 2 * sum(len(_WORD.findall(row)) > 1 and "," not in re.sub(r"\d,\d", "", row) for row in rows) <= len(rows):
        return False
    # One column of dates, such as `3 June 2024`.
    return glance([row for row in rows if re.search("[:A-Za-z]", row)]).found < 0.9 * len(rows)


def _are_dates(rows: list[str]) -> bool:
    return glance([row.partition("\t")[0] for row in rows]).found >= 0.9 * len(rows)


def has_single_spaces(lines: list[str]) -> bool:
    """Whether exactly one space follows each cell, so that two spaces mean an empty cell."""
    rows = [line.rstrip("\r\n") for line in lines if line.strip()]
    gaps = [bool(re.search("  | $", row)) for row in rows]
    return any(gaps) and not gaps[0] and len({_WORD.sub("", row) for row in rows}) == 1


def with_tabs(lines: list[str]) -> str:
    lines = [line.expandtabs() for line in lines]
    sample = [*lines[:200], *lines[200 :: len(lines) // _SAMPLE + 1], *lines[200:][-20:]]
    rows = [line for line in sample if _holds_figures(line)]
    if not rows:
        return "\n".join("\t".join(line.split()) for line in lines)
    grid = _Gutters(rows)
    first = next(at for at, line in enumerate(lines) if _holds_figures(line) and grid.fits(line))
    top = _header_lines(lines[:first], grid)
    return "\n".join("\t".join(cells) for cells in (*top, *map(grid.cells, lines[first:]))).replace('"', "")


def _holds_figures(line: str) -> bool:
    """Whether a line is a row, and no title or note."""
    words = [word.strip('"') for word in _WORD.findall(line)]
    figures = sum(is_figure(word) or is_missing(word) for word in words)
    cells = len(_CELL.findall(line))
    enough = figures >= min(2, cells) and 2 * figures >= cells - (2 if _GAP.search(line) else 0)
    return enough and any(map(is_figure, words)) and not COMMENT.match(line)


def _shape(cells: list[re.Match[str]]) -> tuple[int, int]:
    """How many cells a line has, and how many of them are words."""
    return len(cells), sum(is_words(cell[0].strip('"')) for cell in cells)


class _Gutters:
    """The columns, as the stretches of a line that the rows fill, between stretches that none does."""

    def __init__(self, rows: list[str]) -> None:
        cells = [list(_CELL.finditer(row)) for row in rows]
        shapes = list(map(_shape, cells))
        usual = Counter(shapes)
        self.width, self._words = commonest = mode(shapes)
        # A remark that only some rows end with is no column. Nor is a title that happens to hold numbers.
        filled = [
            [cell.span() for at, cell in enumerate(row) if at < self.width or not is_words(cell[0])]
            for row, shape in zip(cells, shapes, strict=True)
            if shape == commonest or (usual[shape] > 2 and shape[1] <= self._words + 1)
        ]
        used = np.zeros(max(map(len, rows)) + 2, int)
        for start, end in {span for row in filled for span in row}:
            used[start + 1 : end + 1] = 1
        spans = np.flatnonzero(np.diff(used)).reshape(-1, 2)
        self.spans = spans if len(spans) >= self.width else None
        """None where the cells are merely in order, and not in line."""
        self.width = max(self.width, len(spans))
        self._places: dict[Span, int] = {}

    def fits(self, line: str) -> bool:
        """Whether a line could be the first row, and is neither a title nor the pair of years that follow."""
        cells, words = _shape(list(_CELL.finditer(line)))
        in_line = self.spans is not None and _GAP.search(line) and not re.fullmatch(r"\s*\d{4}\s+\d{4}\s*", line)
        return words <= self._words + 1 and (2 * cells > self.width or bool(in_line))

    def place(self, span: Span) -> int:
        """The column that a stretch overlaps most or lies nearest to."""
        if span not in self._places and self.spans is not None:
            overlap = np.minimum(self.spans[:, 1], span[1]) - np.maximum(self.spans[:, 0], span[0])
            self._places[span] = int(overlap.argmax())
        return self._places[span]

    def cells(self, line: str) -> list[str]:
        words = line.split()
        if len(words) == self.width and not self._words and words[-1][-1].isdigit() and words[0][0].isdigit():
            return words
        found = list(_CELL.finditer(line))
        while found and self._beyond(found) and is_words(found[-1][0]):
            found.pop()
        places = {self.place(cell.span()) for cell in found} if self.spans is not None else set()
        whole = len(places) == len(found) == self.width and _GAP.search(line)
        if not (whole or _holds_figures(line) or (words and is_figure(words[0]) and _GAP.search(line))):
            return [line.strip()]
        return self.placed(found) if len(places) == len(found) else [cell[0] for cell in found]

    def _beyond(self, found: list[re.Match[str]]) -> bool:
        return len(found) > self.width or (self.spans is not None and found[-1].start() >= self.spans[-1, 1])

    def placed(self, found: list[re.Match[str]]) -> list[str]:
        cells = [""] * self.width
        for word in found:
            at = self.place(word.span())
            cells[at] = f"{cells[at]} {word[0]}".lstrip()
        return cells


def _header_lines(lines: list[str], grid: _Gutters) -> list[list[str]]:
    """Split the few lines above the rows that stand over their columns. Those further up are titles."""
    split = [[line.strip()] for line in lines]
    worded = [at for at, line in enumerate(lines) if re.search(r"[^\W\d_]|\d.*\s.*\d.*\s.*\d", line)]
    for count, at in enumerate(worded[::-1][:4]):
        mark = COMMENT.match(lines[at])
        bare = " " * mark.end() + lines[at][mark.end() :] if mark else lines[at]
        cells = _over_columns(bare, grid, nearest=not count)
        if cells is None or (count and at + 1 < worded[-count] and not lines[at + 1].strip("#% ")):
            break
        split[at] = [cell.rstrip(",") for cell in ("# " * bool(mark) + cells[0], *cells[1:])]
    return split


def _over_columns(line: str, grid: _Gutters, nearest: bool) -> list[str] | None:
    words, gaps = list(_WORD.finditer(line)), len(re.findall(r"(?<=\S)  +(?=\S)", line))
    from_left = grid.spans is None or grid.place(words[0].span()) == 0
    phrases = re.split("  +", line.strip())
    if from_left and len(words) == grid.width and (gaps or nearest):
        return [word[0] for word in words]
    if len(phrases) == grid.width:
        return phrases
    if grid.spans is None or line.startswith('"'):
        # R leaves the column of row names without one.
        return ["", *(word[0] for word in words)] if nearest and len(words) == grid.width - 1 else None
    spaced = gaps > 1 or (not from_left and (gaps or nearest))
    return grid.placed(words) if spaced and len(words) <= 2.5 * max(gaps + 1, grid.width / 2) else None
