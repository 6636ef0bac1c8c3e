"""How much input is read. Each limit is well above the largest exports that surveillance programmes publish."""

from reportgen.errors import InputError

MAX_BYTES = 4 * 10**9
"""Of one file, after decompression."""
MAX_WORKBOOK_BYTES = 500 * 10**6
"""Of a workbook, after decompression. A sheet is held in memory whole."""
MAX_HELD_BYTES = 200 * 10**6
"""Of JSON, of text aligned by spaces and of Parquet inside an archive, which are held in memory whole."""
MAX_SPARSE_CELLS = 3_000_000
"""From A1 to a sheet's farthest cell. A sheet of more bytes than this may span a cell for each."""
MAX_ROW_BYTES = 16 * 10**6
MAX_MEMBERS = 100
"""Files of data in a zip archive."""
MAX_ROWS = 20_000_000
MAX_UNEVEN_ROWS = 1_000_000
"""Rows of one file with fewer or more cells than its header, each of which is mended on its own."""
MAX_COLUMNS = 16_384
MAX_FILES = 10_000


class PastLimit(InputError):
    """The input may be sound, so it is never passed over as a sheet or file that holds no table."""


def check_columns(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise PastLimit(f"{name} has more than {MAX_COLUMNS:,} columns, the limit. Export fewer.")


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise PastLimit(
            f"{name} holds more than {limit / 10**6:,.0f} MB, the limit for one such file. "
            "Export fewer columns, or split it into CSV files and name them with a pattern such as traps-*.csv."
        )


def check_rows(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise PastLimit(f"{name} brings the rows to more than {MAX_ROWS:,}, the limit. Export fewer rows.")
