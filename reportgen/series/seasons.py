"""Choose the month in which a season begins, so that the busy time of year is not cut in two."""

from collections.abc import Iterable

import numpy as np

from reportgen.arrays import Floats
from reportgen.series.series import Series

STRONG = 0.3
"""The least swing over the year, as a share of the mean, that can move the start from January."""
STEADY = 3
"""And the least F ratio of the months to the scatter around them, which noise reaches in under 1% of records."""
HIGH = 0.4
"""New Year is busy if it stands this far up from the quietest time to the busiest, on both of its sides."""


def guess_season_start(groups: Iterable[Series]) -> int:
    """January, unless there is a strong season that is under way at New Year: then its quietest month."""
    tables = [table for series in groups if (table := _by_year_and_month(series)) is not None]
    if not tables:
        return 1
    table = np.vstack(tables)
    seen = (~np.isnan(table)).sum(axis=0)
    if not seen[0] or not seen[-1]:
        return 1
    # A month that is never sampled is as quiet as a month can be.
    profile = np.nansum(table, axis=0) / np.maximum(seen, 1)
    smooth = (np.roll(profile, 1) + 2 * profile + np.roll(profile, -1)) / 4
    swing, variation = np.ptp(smooth), np.nansum((table - np.nanmean(table)) ** 2)
    scatter, months = np.nansum((table - profile) ** 2), np.count_nonzero(seen)
    steady = (variation - scatter) * (seen.sum() - months) >= STEADY * scatter * (months - 1) or months < 9
    at_new_year = min(profile[0], profile[-1]) - smooth.min()
    if swing < STRONG * smooth.mean() or not steady or at_new_year < HIGH * swing:
        return 1
    quiet = np.flatnonzero(smooth <= smooth.min() + 0.02 * swing)
    return int(quiet[len(quiet) // 2]) + 1


def _by_year_and_month(series: Series) -> Floats | None:
    """Monthly means over the mean of the year around them, which takes out trends and epidemic years."""
    values, known = series.usable, ~np.isnan(series.usable)
    if series.calendar.subdaily or series.calendar.per_year < 12 or not known.any() or values[known].min() < 0:
        return None
    month = series.starts[known].astype("datetime64[M]").view(np.int64)
    month = month - month[0] // 12 * 12
    if month[-1] - month[0] < 22:
        return None
    size = (month[-1] // 12 + 1) * 12
    counts = np.bincount(month, minlength=size)
    means, sampled, window = (
        np.bincount(month, values[known], size) / np.maximum(counts, 1),
        counts > 0,
        np.ones(12),
    )
    # Near either end the window stops moving, so that it always holds a whole year.
    centre = np.clip(np.arange(size) - 6, month[0], month[-1] - 11)
    level = (np.convolve(means, window, "valid") / np.maximum(np.convolve(sampled, window, "valid"), 1))[centre]
    usable = sampled & (level > 0)
    return np.where(usable, means / np.where(usable, level, 1), np.nan).reshape(-1, 12) if usable.any() else None
