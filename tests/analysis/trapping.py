"""Simulated trap catches."""

import numpy as np
import pandas as pd

from tests.series.helpers import build_frame, crossed, days

KEYS = {"date": "date", "value": "catch", "site": "trap", "per": "collection", "every": "month"}


def catches(traps="abcdef", species=("Culex", "Aedes"), months=36, seed=0):
    """A row for each month, trap and species. Each trap catches half as many again as the one before."""
    frame = crossed(date=days("2015-01-01", months, "MS"), trap=traps, species=species)
    trap, kind = (pd.factorize(frame[name])[0] for name in ("trap", "species"))
    season = np.exp(-np.cos(2 * np.pi * (pd.to_datetime(frame.date).dt.month - 1) / 12))
    mean = 5 * 1.5**trap / (1 + 2 * kind) * season
    return frame.assign(catch=np.random.default_rng(seed).negative_binomial(4, 4 / (4 + mean)))


def groups_of(frame, **keys):
    return build_frame(frame, **KEYS | keys).groups


def series_of(frame, **keys):
    (series,) = groups_of(frame, **keys)
    return series
