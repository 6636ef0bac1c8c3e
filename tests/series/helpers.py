"""Build series as a user would, and read them in plain terms."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reportgen.config.load import parse_overrides
from reportgen.config.schema import Config
from reportgen.config.series import SeriesConfig
from reportgen.errors import InputError
from reportgen.series.build import build_series
from reportgen.series.series import Status
from reportgen.sources.fetch import fetch
from reportgen.table.source import frame_source, open_source


def build_file(path, source=None, **series):
    config = Config(source={"csv": str(path), **(source or {})}, series=series)
    return build_series(open_source(fetch(config, Path(path).parent), config.source, config.series), config.series)


def build_frame(frame, **series):
    settings = SeriesConfig(**series)
    return build_series(frame_source(frame, settings), settings)


def table(header, *columns, separator=","):
    return "\n".join([header, *(separator.join(map(str, row)) for row in zip(*columns, strict=True))]) + "\n"


def days(start, count, step="D", spelling="%Y-%m-%d"):
    return list(pd.date_range(start, periods=count, freq=step).strftime(spelling))


def values(series):
    return [None if np.isnan(value) else round(value, 9) for value in series.value.tolist()]


def statuses(series):
    return [Status(code).label for code in series.status]


def steps(series):
    return {step.code: step.rows_in - step.rows_out for step in series.about.ledger[1:]}


def notices(series):
    return {notice.code: notice for notice in series.about.notices}


def refusal(build, *arguments, **keys):
    with pytest.raises(InputError) as caught:
        build(*arguments, **keys)
    return str(caught.value)


def offered(message):
    """Each `--set series.…` that ends a line of a message, read as the shell and the command line would."""
    settings = (shlex.split(found)[0] for found in re.findall(r"--set (\S.*)$", message, re.MULTILINE))
    return [
        {key.removeprefix("series."): value for key, value in parse_overrides([one]).items()} for one in settings
    ]
