"""Find what the values are, from the config, the table's arithmetic or a name that can mean nothing else."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.config.series import Kind, SeriesConfig
from reportgen.questions import Answer, Question
from reportgen.table.guess.naming import Naming
from reportgen.table.guess.shape import SAMPLE_ROWS
from reportgen.table.guess.vocabulary import COUNT, POSITIVE, RUNNING, TESTED, is_bare, mentions, words
from reportgen.table.keys import Keys
from reportgen.table.running import Steps, find_steps
from reportgen.table.spans import ONE_DAY

FEW_FALLS, MANY_FALLS = 0.05, 0.25
"""Corrections beside the rises. With few, a running total can be taken for one. With more, it is a question."""
ANSWERS = {
    "amount": Answer("amounts, to be added", {"series.kind": "amount"}),
    "level": Answer("levels, to be averaged over time", {"series.kind": "level"}),
    "running_total": Answer("running totals, to be differenced", {"series.kind": "running_total"}),
}


@dataclass(frozen=True)
class Nature:
    kind: Kind | None
    """None without evidence. That matters only if rows have to be combined."""
    mostly_rises: bool = False


def adds_up(settings: SeriesConfig, naming: Naming, trap: bool) -> bool | None:
    """Whether values add over places, as far as is known before their arithmetic is looked at."""
    if trap or settings.per not in (None, "none") or settings.aggregate == "sum":
        return True
    if settings.kind or settings.aggregate:
        return settings.kind in ("amount", "running_total")
    if naming.says in ("level", "share"):
        return False
    return True if naming.says == "amount" or _is_plain_count(naming) else None


def _is_plain_count(naming: Naming) -> bool:
    return naming.says == "tally" and is_bare(naming.text)


def find_nature(
    keys: Keys, values: Floats, rows: Ints, settings: SeriesConfig, naming: Naming, trap: bool
) -> Nature:
    if not (keys.roles.value and len(rows)) or settings.aggregate == "count":
        return Nature("amount")
    if settings.kind:
        return Nature(settings.kind)
    if settings.aggregate not in (None, "sum"):
        return _level_or_share(naming, values[rows])
    if trap:
        # A mean per shoot or a density has been divided by its effort already.
        divided = naming.says in ("level", "share") and not (settings.per or settings.aggregate)
        return Nature("level" if divided else "amount")
    steps = find_steps(keys, values, rows, SAMPLE_ROWS)
    rises = _mostly_rises(steps, MANY_FALLS)
    if rises and _is_running(steps, keys, naming, settings):
        return Nature("running_total")
    if settings.aggregate or keys.roles.effort:
        return Nature("amount")
    if naming.says in ("share", "level"):
        return _level_or_share(naming, values[rows])
    counted = naming.says == "tally" and (_is_plain_count(naming) or _comes_and_goes(steps, keys))
    # Counts are whole. Fractions under such a name have been divided by something.
    counted = counted and not (mentions(naming.text, COUNT) and np.mean(steps.values % 1 > 0) > 0.05)
    counted = counted or (not naming.says and _are_scattered_counts(steps, keys))
    amount = (naming.says == "amount" or counted) and not mentions(naming.text, RUNNING)
    if not (amount or naming.says or rises) and _are_spot_readings(steps, keys):
        return Nature("level")
    return Nature("amount" if amount else None, rises)


def _are_scattered_counts(steps: Steps, keys: Keys) -> bool:
    """A place has a row only now and then, often for 1 and never for 0: these count what happened there."""
    values, dates = steps.values, len(np.unique(keys.moment[steps.rows]))
    if not keys.shape.keyed or len(values) < 100 or (values % 1).any() or values.min() < 1:
        return False
    return bool(
        len(values) < 0.2 * dates * steps.first.sum() and np.mean(values == 1) > 0.3 and values.max() >= 10
    )


def _are_spot_readings(steps: Steps, keys: Keys) -> bool:
    """An amount grows with the time that it covers. A level is much the same after a short pause or a long one."""
    below_zero = np.mean(steps.values < 0) > 0.2
    if not keys.shape.keyed or len(steps.ordinary) < 24 or not (below_zero or (steps.values % 1).any()):
        return False
    later = ~steps.first[1:]
    pauses = np.diff(keys.times[steps.rows])[later] / ONE_DAY
    short, long = np.quantile(pauses, [0.18, 0.82], method="nearest")
    sizes = abs(steps.values[1:][later])
    # Heights about a datum have no size to hold their steps against.
    small = below_zero or abs(steps.ordinary).mean() < 0.1 * sizes.mean()
    smooth = small and steps.ordinary.std() < steps.values.std()
    if not (smooth and 0 < 1.1 * short < long):
        return False
    brief, lengthy = sorted([sizes[pauses <= short].mean(), sizes[pauses >= long].mean()])
    return bool(lengthy < brief * (long / short) ** 0.3)


def _level_or_share(naming: Naming, values: Floats) -> Nature:
    share = naming.says == "share" and ((values >= 0) & (values <= 100)).all()
    return Nature("share" if share else "level")


def _mostly_rises(steps: Steps, most_falls: float) -> bool:
    """Whether falls are no more than this share of the rises, in number and in size."""
    changes = steps.ordinary
    rises, falls = changes[changes > 0], changes[changes < 0]
    if len(rises) < 3 or (steps.values < 0).mean() > 0.01 or 6 * steps.restart.sum() > len(steps.rows):
        return False
    if steps.restart.any() and 2 * len(rises) < len(changes):
        return False
    return bool(len(falls) <= most_falls * len(rises) and -falls.sum() <= most_falls * rises.sum())


def _is_running(steps: Steps, keys: Keys, naming: Naming, settings: SeriesConfig) -> bool:
    """A running total starts from little and rises unevenly. Steady growth starts from something, or is smooth."""
    named, units = mentions(naming.text, RUNNING), steps.first.sum()
    if named and not settings.aggregate:
        return True
    if not named and (naming.says in ("level", "share") or len(steps.ordinary) < 7 * units):
        return False
    days = float(np.median((np.diff(keys.times[steps.rows]) / ONE_DAY)[~steps.first[1:]]))
    frequent, clean = days < 32, _mostly_rises(steps, FEW_FALLS)
    from_little = _is_uneven_from_little(steps, frequent)
    if from_little and clean and frequent and units > 1 and len(steps.ordinary) >= 40 and not settings.aggregate:
        return True
    counted = naming.says in ("amount", "tally") or settings.aggregate or keys.roles.effort
    if (
        named
        or (from_little and (clean or (frequent and counted)))
        or (clean and frequent and _is_register(steps, naming, days))
    ):
        raise Question(
            f"{keys.roles.value!r} hardly ever falls, like a running total. What are its values?",
            [ANSWERS["running_total"], ANSWERS["amount"], ANSWERS["level"]],
        )
    return False


def _is_register(steps: Steps, naming: Naming, days: float) -> bool:
    """One that starts high, as a meter does, shows itself by steps that vary and yet are never below zero.

    A price or a firm's sales may rise month after month, but hardly day after day, or in every place.
    Nor does anything else grow a hundredfold without a bad week.
    """
    if days < 8 and not (steps.values % 1).any() and steps.values.max() > 100 * max(steps.values[0], 1):
        return True
    called_total = "total" in words(naming.text) and not (steps.values % 1).any()
    if called_total or (naming.says and (days < 8 or steps.first.sum() > 1)):
        return _roughness(steps) > 0.02
    # A rounded index stands still for months, which makes its few steps look rough.
    if days >= 8 and np.quantile(steps.ordinary, 0.25) == 0:
        return False
    return len(steps.ordinary) >= 24 and steps.falls < 0.005 and _roughness(steps) > (0.15 if days < 8 else 0.8)


def _is_uneven_from_little(steps: Steps, frequent: bool) -> bool:
    """Decades of growth make any start look little, unless it is held against the steps of its own time."""
    rises, start = steps.ordinary, steps.values[steps.first].mean()
    uneven = np.mean(abs(np.diff(rises)) > _last_digit(steps)) > 0.2 and np.ptp(np.diff(rises)) > 4 * _last_digit(
        steps
    )
    early = steps.change[steps.early].mean()
    return bool(
        (uneven and start <= 2.5 * early)
        or (start <= 5 * (rises.mean() if frequent else early) and _roughness(steps) > 0.15)
    )


def _last_digit(steps: Steps) -> float:
    return 1e-6 * steps.ordinary.mean() if (steps.values % 1).any() else 0.5


def _roughness(steps: Steps) -> float:
    """How much the steps vary, as a share of their size. Noise about a growing level does not count: each of its
    steps undoes the one before."""
    rises = steps.ordinary
    bends = np.diff(rises)
    place = np.arange(len(rises))
    centred = rises - np.polynomial.Polynomial.fit(place, rises, min(2, len(rises) - 2))(place)
    if centred[1:] @ centred[:-1] < -0.35 * (centred @ centred) or np.abs(bends).max() <= 2 * _last_digit(steps):
        return 0.0
    return float(np.abs(np.diff(bends)).mean() / 2 / rises.mean())


def _comes_and_goes(steps: Steps, keys: Keys) -> bool:
    """A stock, such as of beds or employees, moves smoothly. A count of events jumps about."""
    if not keys.shape.keyed:
        return True
    bends = abs(np.diff(steps.change))[~steps.first[1:] & ~steps.first[:-1]]
    return len(bends) > 0 and bool(bends.mean() > 0.25 * abs(steps.values).mean())


def is_share(name: str, per: str, values: Floats, efforts: Floats) -> bool:
    """Whether a value is a part of its denominator. It never passes it, and a name says so or it comes close."""
    if not len(values) or (values < 0).any() or (values > efforts).any() or (values % 1).any():
        return False
    named = mentions(per, TESTED) or mentions(name, POSITIVE)
    return named or bool(len(values) >= 20 and np.median(efforts) >= 20 and (values / efforts).max() > 0.5)
