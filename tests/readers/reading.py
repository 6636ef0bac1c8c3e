"""Read simulated files up to dated rows, before anything is decided about their values."""

import numpy as np
import pandas as pd

from reportgen.config.schema import Config
from reportgen.sources.fetch import fetch
from reportgen.table.dates import read_dates
from reportgen.table.guess.date_columns import guess_date
from reportgen.table.guess.joined_dates import join_date
from reportgen.table.numbers import split_number, to_float
from reportgen.table.source import open_source

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


def saved(folder, content, name="data.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def lines(*rows, separator=","):
    return "".join((row if isinstance(row, str) else separator.join(map(str, row))) + "\n" for row in rows)


def opened(path, source=None, **series):
    config = Config(source={"csv": str(path), **(source or {})}, series=series)
    return open_source(fetch(config, path.parent), config.source, config.series)


def dates_of(source):
    """The guessed dates, which must be read the same when their format is written into a config."""
    names = guess_date(source)
    column, implied = join_date(source.read(names), names)
    dates = read_dates(column, implied, None)
    again = read_dates(column, dates.format, None)
    np.testing.assert_array_equal(again.times, dates.times)
    np.testing.assert_array_equal(again.ends, dates.ends)
    return dates


def readings(source, value, **where):
    """Each dated number, as `(ISO time without a midnight, number)`, in order of time."""
    times = pd.Series(dates_of(source).times).astype(str).str.removesuffix(" 00:00:00")
    rows = source.read([value, *where])
    numbers = (split_number(rows[value].at(row)) for row in range(len(rows)))
    return sorted(
        (times[row], to_float(*number[:2], "."))
        for row, number in enumerate(numbers)
        if number and times.notna()[row] and all(rows[name].at(row) == text for name, text in where.items())
    )


def monthly(first, numbers):
    return list(zip(pd.date_range(first, periods=len(numbers), freq="MS").strftime("%F"), numbers, strict=True))
