"""One forecast from several members, each weighted by its record on this series (Bates and Granger, 1969)."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.forecast.classical import classical
from reportgen.analysis.forecast.direct import direct
from reportgen.analysis.forecast.histories import LEVELS, Histories, longest_history, look_back
from reportgen.analysis.forecast.powers import FOURTH_ROOT, PLAIN, ROOT, Power
from reportgen.analysis.nan_statistics import median, quantiles, ratio
from reportgen.analysis.scale_choice import NARROW_RANGE
from reportgen.analysis.study import Study
from reportgen.arrays import Floats, Ints, take

KEENNESS = 10
"""A member's weight is its typical relative loss to the power of minus this."""
HALF_LIFE = 8
"""Of an origin's part in the record, in origins."""
LEAST_LOSS = 0.05
"""Relative to the mean, so that one lucky hit does not outweigh the rest of the record."""
DOUBT = 3
"""The record is diluted by this many origins at which all members did alike."""
FEWEST_STEPS = 4
"""A step is judged by the steps up to it, and by at least so many."""
DIRECT_START = 12
"""The direct regression's weight before there is a record, where each other member's is 1."""
DIRECT_FROM, DIRECT_MOST_STEPS = 52, 60
"""It needs many periods to learn from, so it joins from this many a year, and for so many steps at most."""
RARE_FALL, ANY_FALL = 0.1, 0.8
"""The share of a history's changes that are too steep to be forecast, and a ratio that never is."""


@dataclass(frozen=True)
class Combined:
    quantiles: Floats
    """By level, origin and step, in the data's units."""
    models: tuple[str, ...]
    """Those that took part at the last origin."""
    weights: dict[str, float]
    """Each member's, at the last origin and the first step."""


def combine(study: Study, values: Floats, origins: Ints, horizon: int) -> Combined:
    """Forecasts from each origin. Of later values they know only the season, the sign and the range."""
    ratios = never_negative(study, values)
    smallest = float(values[values > 0].min()) if ratios else 0.0
    frequent, powers = study.series.calendar.per_year >= DIRECT_FROM, {"none": PLAIN}
    if ratios and np.nanmax(values) > NARROW_RANGE * np.nanmin(values):
        # Beside the direct regression a third scale adds time and no accuracy.
        powers = ({} if frequent else powers) | {"sqrt": ROOT, "log": Power(0, smallest * (0 in values))}
    members, models = {}, list[str]()
    for name, power in powers.items():
        on_scale, took_part = classical(look_back(study, power.apply(values), origins, horizon))
        members[name], models = power.invert(on_scale), models + took_part
    if frequent:
        members["direct"] = _direct(study, values, origins, horizon, FOURTH_ROOT if ratios else PLAIN)
    each = study.bounded(np.maximum(list(members.values()), 0 if ratios else -np.inf))
    start = np.array([DIRECT_START if name == "direct" else 1 for name in members])
    weights = _weigh(each, values, origins, start)
    # On the log scale, one member's wild limit cannot carry off the mean.
    common = Power(0, smallest) if ratios else PLAIN
    blend = common.invert((weights[:, None] * common.apply(np.nan_to_num(each))).sum(axis=0))
    limits = np.clip(blend, np.fmin.reduce(each), np.fmax.reduce(each))
    if ratios and all(map(study.rules_out, study.series.calendar.cycles)):
        limits = _without_free_fall(limits, look_back(study, values, origins, horizon))
    last = {name: weight for name, weight in zip(members, weights[:, -1, 0].tolist(), strict=True) if weight}
    return Combined(limits, tuple(dict.fromkeys(models + ["direct"] * ("direct" in last))), last)


def _without_free_fall(limits: Floats, histories: Histories) -> Floats:
    """Momentum that was learnt in ordinary times would carry a crash on to nothing.

    From a low level, the median falls no further than most falls of that length went. The lower limits stay.
    """
    values, steps = histories.values, min(histories.horizon, histories.width - 1)
    low = np.fmin(values[:, -1], median(values)) * histories.size
    # No history's own falls matter to a forecast that stays above this.
    if not (limits[2] < ANY_FALL * low[:, None]).any():
        return limits
    floor = np.zeros(limits.shape[1:])
    for step in range(1, steps + 1):
        falls = ratio(values[:, step:], values[:, :-step], np.nan)
        floor[:, step - 1] = low * np.minimum(quantiles(falls, RARE_FALL)[0], ANY_FALL)
    return limits + (LEVELS >= 0.5)[:, None, None] * np.fmax(floor - limits[2], 0)


def never_negative(study: Study, values: Floats) -> bool:
    return study.series.measure.has_true_zero and not (values < 0).any()


def _direct(study: Study, values: Floats, origins: Ints, horizon: int, power: Power) -> Floats:
    first = max(int(origins.min()) + 1 - longest_history(study.series), 0)
    on_scale, steps = power.apply(values[first : origins.max() + 1]), min(horizon, DIRECT_MOST_STEPS)
    size, limits = np.nanmax(np.abs(on_scale)), np.full((len(LEVELS), len(origins), horizon), np.nan)
    limits[..., :steps] = power.invert(direct(study, on_scale / size, origins - first, steps) * size)
    return limits


def _weigh(each: Floats, values: Floats, origins: Ints, start: Floats) -> Floats:
    """By member, origin and step, from the quantile loss of the forecasts whose outcome was known at that origin.

    Each earlier origin's loss is relative to the members' mean there, so that small values count as much as large.
    """
    targets, levels = origins[:, None] + np.arange(1, each.shape[-1] + 1), LEVELS[:, None, None]
    errors = take(values, targets) - each
    loss = np.maximum(levels * errors, (levels - 1) * errors).sum(axis=1)
    known = (targets <= origins[:, None, None]) & ~np.isnan(loss).any(axis=0)
    # By member, origin, earlier origin and step.
    reach = np.clip(np.arange(each.shape[-1]), FEWEST_STEPS - 1, each.shape[-1] - 1)
    losses = np.cumsum(np.nan_to_num(loss)[:, None] * known, axis=-1)[..., reach]
    usual, order = losses.mean(axis=0), np.arange(len(origins))
    worth = 0.5 ** (np.abs(order[:, None] - order) / HALF_LIFE)[..., None] * (usual > 0)
    record = (worth * np.log(np.maximum(ratio(losses, usual), LEAST_LOSS))).sum(axis=2) / (
        worth.sum(axis=1) + DOUBT
    )
    weights = start[:, None, None] * np.exp(-KEENNESS * record) * ~np.isnan(each[:, 0])
    return ratio(weights, weights.sum(axis=0))
