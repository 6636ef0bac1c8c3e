"""Whatever the table and the settings, the result is a series or a message. All tables are simulated."""

from contextlib import suppress

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.errors import InputError
from reportgen.series.interview import build_or_ask
from reportgen.table.source import frame_source
from tests.series.helpers import configured


def odd_table(random):
    def pick(*options):
        return options[random.integers(len(options))]

    rows, step = pick(1, 2, 3, 8, 40, 150), pick("h", "D", "7D", "28D", "MS", "YS")
    dates = pd.date_range("1990-01-01", periods=min(pick(1, 3, 12, 36), rows), freq=step)
    start = pick(np.resize(dates, rows), random.choice(dates, rows))
    labels = ["Total", "World", "a", "b", "", "No mosquitoes", "BLANK", "Subtotal"]
    numbers = pick(random.poisson(pick(0, 0.3, 50), rows), random.normal(0, 9, rows).round(1), np.ones(rows))
    frame = pd.DataFrame(
        {"date": start, "v": pick(numbers, numbers.cumsum()), "e": random.poisson(pick(0, 2, 900), rows)}
    )
    for name in random.choice(
        ["trap", "species", "region", "status", "indicator"], random.integers(4), replace=False
    ):
        frame[name] = pick(np.resize, random.choice)(random.choice(labels, random.integers(1, 5)), rows)
    if random.random() < 0.3:
        frame["end_date"] = frame.date + pd.to_timedelta(random.choice(pick([6], [0, 6, 364], [30]), rows), "D")
    frame["v"] = frame.v.mask(random.random(rows) < pick(0, 0, 0.3, 1))
    name, label = pick("cases", "count", "temp", "pct", "cum", "xq"), frame.columns[-1]
    options = {
        "kind": pick("amount", "level", "running_total", "share"),
        "aggregate": pick("sum", "mean", "count", "max"),
        "per": pick("collection", "none", {"column": "e"}, {"column": "e", "times": 100, "kind": "level"}),
        "every": pick("day", "week", "month", "year", "4week"),
        "gaps": pick("zero", "interpolate"),
        "duplicates": "latest",
        "start": "1990-01-03",
        "end": "1991",
        "by": label,
        "species": label,
        "where": {label: str(frame[label][0])},
        "exclude": {label: str(frame[label][0])},
    }
    keys = {key: value for key, value in options.items() if random.random() < 0.2}
    return frame.rename(columns={"v": name}), {
        "date": "date",
        **pick({"value": name}, {"value": name}, {}),
        **keys,
    }


@settings(max_examples=120)
@given(st.integers(0, 2**32))
def test_no_table_gives_a_traceback(seed):
    frame, keys = odd_table(np.random.default_rng(seed))
    with suppress(InputError):
        built = build_or_ask(
            configured({"csv": "frame"}, keys), lambda config: frame_source(frame, config.series), 10**7
        )
        assert built.groups
        for series in built.groups:
            assert not np.isinf(series.value).any()
            assert (np.isnan(series.value) == (series.status == 1)).all()
