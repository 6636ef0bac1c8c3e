"""Columns of text, stored as their distinct texts and a code for each row, so that each text is parsed once."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.arrays import Bools, Ints, numbered, run_ends
from reportgen.sources.fetched import LocalFile
from reportgen.table.cells import fold, tidy

Codes = NDArray[np.int32]


@dataclass(frozen=True)
class Column:
    name: str
    codes: Codes
    texts: list[str]

    @classmethod
    def of(cls, name: str, codes: NDArray[np.integer], texts: Iterable[str]) -> "Column":
        """A column whose texts are tidied, and merged where that makes them equal."""
        seen: dict[str, int] = {}
        merged = np.array([seen.setdefault(tidy(text), len(seen)) for text in texts], np.int32)
        return cls(name, merged[codes], list(seen))

    @classmethod
    def empty(cls, name: str, rows: int) -> "Column":
        return cls(name, np.zeros(rows, np.int32), [""])

    def take(self, rows: Ints | Bools) -> "Column":
        """These rows, with only the texts that they hold."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        texts = [text for text, held in zip(self.texts, used.tolist(), strict=True) if held]
        return Column(self.name, (np.cumsum(used, dtype=np.int32) - 1)[codes], texts)

    def at(self, row: int | np.integer) -> str:
        return self.texts[self.codes[row]]

    def test(self, holds: Callable[[str], object]) -> Bools:
        """For each row, whether its text passes."""
        passing = np.array([bool(holds(text)) for text in self.texts], bool)
        return passing[self.codes] if passing.any() else np.zeros(len(self.codes), bool)

    def counts(self, rows: Ints | Bools | slice = slice(None)) -> dict[str, int]:
        """How many of these rows hold each text, commonest first."""
        if len(self.texts) == 1 and isinstance(rows, np.ndarray) and rows.dtype != bool:
            return {self.texts[0]: len(rows)} if len(rows) else {}
        codes, size = self.codes[rows], len(self.texts)
        # `bincount` is slow where one code follows itself.
        counts = [np.count_nonzero(codes == code) for code in range(size)] if size <= 8 else np.bincount(codes)
        found = ((self.texts[code], int(counts[code])) for code in np.flatnonzero(counts))
        return dict(sorted(found, key=lambda pair: (-pair[1], pair[0])))

    @cached_property
    def folded(self) -> "Column":
        """The column with one spelling for texts that differ only in letter case or spaces."""
        spellings: dict[str, str] = {}
        # `Culex pipiens` is preferred to both `CULEX PIPIENS` and `culex pipiens`.
        for text in sorted(self.texts, key=lambda text: (text.isupper(), text.count("  "), text)):
            spellings.setdefault(fold(text), text)
        if len(spellings) == len(self.texts):
            return self
        return Column.of(self.name, self.codes, [spellings[fold(text)] for text in self.texts])


def stack(name: str, parts: Sequence[Column]) -> Column:
    """One column after another."""
    if len(parts) == 1:
        return Column(name, parts[0].codes, parts[0].texts)
    every = pa.chunked_array([part.texts for part in parts], pa.large_string())
    merged = every.combine_chunks().dictionary_encode()
    recoded = np.split(merged.indices.to_numpy(), np.cumsum([len(part.texts) for part in parts[:-1]]))
    codes = [new[part.codes] for new, part in zip(recoded, parts, strict=True)]
    return Column(name, np.concatenate(codes), merged.dictionary.to_pylist())


def _pack(keys: Iterable[NDArray[np.integer]], rows: int) -> tuple[Ints, int]:
    """One number for each row's codes, and a limit that the numbers stay below."""
    packed, size = np.zeros(rows, np.int64), 1
    for key in keys:
        width = int(key.max(initial=0)) + 1
        if size * width >= 2**62:
            packed, size = pd.factorize(packed)[0], rows
        if width > 1:
            packed *= width
            packed += key
            size *= width
    return packed, size


def count_distinct(keys: Iterable[NDArray[np.integer]], rows: int) -> int:
    """How many distinct combinations some codes have."""
    packed = _pack(keys, rows)[0]
    packed.sort()
    return int(np.count_nonzero(packed[1:] != packed[:-1])) + bool(rows)


def combine(keys: Iterable[NDArray[np.integer]], rows: int) -> tuple[Ints, Ints]:
    """Number the distinct combinations of some codes. Gives each row's number, and one row for each number."""
    keys = list(keys)
    # In a sorted table, one row can stand for all that follow each other with the same codes.
    ends = run_ends(keys, rows)
    in_runs = 4 * len(ends) < rows
    packed, size = _pack((key[ends] for key in keys), len(ends)) if in_runs else _pack(keys, rows)
    if size <= 4 * rows:  # Several times faster than hashing.
        distinct, numbers = numbered(packed)
    else:
        numbers, distinct = pd.factorize(packed)
    examples = np.empty(len(distinct), np.int64)
    examples[numbers] = ends if in_runs else np.arange(rows)
    return np.repeat(numbers, np.diff(ends, prepend=-1)) if in_runs else numbers, examples


def one_for_each(keys: Sequence[np.ndarray], among: Bools) -> Ints:
    """Of these rows, one for each combination of the codes."""
    rows = run_ends([*keys, among], len(among))
    rows = rows[among[rows]]
    return rows[combine((key[rows] for key in keys), len(rows))[1]]


@dataclass(frozen=True)
class Rows:
    """Some columns of a source, with the place that each row came from."""

    columns: dict[str, Column]
    files: tuple[LocalFile, ...]
    file: Codes
    """Positions in `files`."""
    number: Codes
    """The row in its file, as a spreadsheet would number it."""
    from_1904: tuple[int, ...] = ()
    """The workbooks among `files` that count their days from 1904."""

    def __len__(self) -> int:
        return len(self.number)

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def place(self, row: int | np.integer) -> str:
        return f"{self.files[self.file[row]].name}, row {self.number[row]}"

    def examples(self, column: Column, faulty: Bools, most: int = 5) -> str:
        """Indented lines for a message, which name the first faulty rows and what they hold."""
        rows = np.flatnonzero(faulty)
        rows = rows[np.lexsort((self.number[rows], self.file[rows]))]
        lines = [f"  {self.place(row)}: {column.at(row)[:80]!r}" for row in rows[:most]]
        return "\n".join(lines + [f"  and {len(rows) - most:,} more"] * (len(rows) > most))
