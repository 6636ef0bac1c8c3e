"""Build series as a user would, and read them in plain terms."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reportgen.config.load import overridden, parse_overrides
from reportgen.config.schema import Config
from reportgen.errors import InputError
from reportgen.questions import Question
from reportgen.series.build import build_series
from reportgen.series.series import Status
from reportgen.sources.fetch import fetch
from reportgen.table.source import frame_source, open_source


def configured(source, series):
    """A dotted key, as a question's answer has it, is laid over the rest."""
    config = Config(source=source, series={key: value for key, value in series.items() if "." not in key})
    return overridden(config, {f"series.{key}": value for key, value in series.items() if "." in key})


def build_file(path, source=None, **series):
    config = configured({"csv": str(path), **(source or {})}, series)
    return build_series(open_source(fetch(config, Path(path).parent), config.source, config.series), config.series)


def build_frame(frame, **series):
    settings = configured({"csv": "frame"}, series).series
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
    """The `--set series.…` options that end each line of a message, read as the shell and the command would."""
    lines = (shlex.split(found)[1::2] for found in re.findall(r"--set \S.*$", message, re.MULTILINE))
    return [{key.removeprefix("series."): value for key, value in parse_overrides(line).items()} for line in lines]


WEEKS = days("2020-01-06", 30, "7D")


def crossed(**columns):
    return pd.MultiIndex.from_product(list(map(list, columns.values())), names=list(columns)).to_frame(index=False)


def counts(size, mean=30, seed=0):
    return np.random.default_rng(seed).poisson(mean, size)


def only(frame, **keys):
    (series,) = build_frame(frame, **keys).groups
    return series


def answers(build, *arguments, **keys):
    """The keys that each answer of the question that these settings raise would lead to."""
    with pytest.raises(Question) as caught:
        build(*arguments, **keys)
    return [keys | found for found in offered("\n".join(map(str, caught.value.answers)))]


def latest(series):
    """The date and value of the last whole period."""
    last = int(np.flatnonzero(series.status == Status.OBSERVED)[-1])
    return series.date(last), round(float(series.value[last]), 9)
