"""The lags at which a covariate is tested."""

import numpy as np

from reportgen.analysis import thresholds
from reportgen.analysis.nan_statistics import mean
from reportgen.analysis.study import Study
from reportgen.arrays import Floats, take
from reportgen.calendars import Calendar

Window = tuple[int, int]
"""The first and the last lag of a mean."""

ROWS_A_WINDOW, ROWS_KEPT = 12, 0.7
"""The default span stops where it would leave fewer rows for each term, or a smaller share of them."""


def asked_lags(study: Study, name: str) -> list[int]:
    settings = study.settings
    in_models = [lag for model in settings.models.values() for lag in model.covariates.get(name, ())]
    return sorted(set(settings.covariate_lags.get(name) or in_models))


def default_windows(calendar: Calendar) -> list[Window]:
    """Neighbouring days and weeks are too alike to be told apart, so the later ones are taken together."""
    if calendar.every == "day":
        return [(0, 0), (1, 1), (2, 3), (4, 7), (8, 14)]
    if 52 <= calendar.per_year < 53:
        return [(0, 0), (1, 3), (4, 7), (8, 11)]
    return [(lag, lag) for lag in range(7 if calendar.per_year >= 12 else 3)]


def over(covariate: Floats, window: Window) -> Floats:
    """Each period's mean over the window, where at least half of that is known."""
    earlier = take(covariate, np.arange(len(covariate))[:, None] - np.arange(window[0], window[1] + 1))
    return np.where(np.isnan(earlier).mean(axis=1) <= 0.5, mean(earlier), np.nan)


def testable(values: Floats, covariate: Floats, windows: list[Window], asked: bool) -> dict[Window, Floats]:
    """The first window's term, and the later ones that leave enough periods with them all."""
    terms = {windows[0]: over(covariate, windows[0])}
    rows = np.isfinite(values + terms[windows[0]])
    fewest = ROWS_KEPT * rows.sum()
    for window in windows[1:]:
        left = rows & np.isfinite(term := over(covariate, window))
        enough = left.sum() >= max(fewest, ROWS_A_WINDOW * (len(terms) + 1))
        if left.sum() < thresholds.FEWEST_FOR_TREND + len(terms) or not (asked or enough):
            break
        rows, terms[window] = left, term
    return terms
