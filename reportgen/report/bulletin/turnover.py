"""The groups that joined or left a sum, which then rose or fell for that reason alone."""

from collections.abc import Sequence

import numpy as np

from reportgen.series.series import Series

LARGE = 0.1
"""Of the total's mean. A group that grew from nothing, or dwindled to it, changes nothing by coming or going."""
LATE = 2


def joined_or_left(total: Series, groups: Sequence[Series], since: int = 0) -> list[str]:
    """After this position of the total.

    A publisher's own total holds all parts, listed or not, and the analysis itself allows for changing sites.
    """
    published = any(step.code == "whole" and step.rows_out < step.rows_in for step in total.about.ledger)
    if published or total.site_mix or not total.measure.additive or not len(whole := total.sampled):
        return []
    least, found = LARGE * abs(total.value[whole]).mean(), []
    for one in (one for one in groups if len(one.sampled)):
        sizes, (first, last) = abs(one.value[one.sampled]), one.first - total.first + one.sampled[[0, -1]]
        edge = max(len(sizes) // 4, 1)
        joined = first > max(since, whole[0] + LATE) and np.mean(sizes[:edge]) > least
        left = since <= last < whole[-1] - LATE and np.mean(sizes[-edge:]) > least
        found += [one.about.name] * bool(joined or left)
    return found
