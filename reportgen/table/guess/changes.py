"""Whether the rows are the dates on which a level changed, so that each holds until the next."""

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.questions import Answer, Question
from reportgen.table.guess.vocabulary import mentions
from reportgen.table.readings import Readings
from reportgen.table.running import find_steps
from reportgen.table.spans import ONE_DAY

IN_FORCE = frozenset({"change", "changed", "effective", "valid"})
FEWEST_STEPS, FEWEST_ALIKE, LONG_PAUSE = 5, 10, 14


def lists_changes(readings: Readings, rows: Ints) -> bool:
    """So it does if both the date's name and the steps say so. One of them alone raises a question."""
    if readings.trap or readings.spans or not readings.keys.shape.keyed or len(rows) <= FEWEST_STEPS:
        return False
    steps = find_steps(readings.keys, readings.values, rows)
    later = ~steps.first[1:]
    pauses, changes = (np.diff(readings.times[steps.rows]) / ONE_DAY)[later], np.diff(steps.values)[later]
    if len(changes) < FEWEST_STEPS or np.mean(changes == 0) > 0.1 or not _are_irregular(pauses):
        return False
    named, restless = mentions(readings.date.name, IN_FORCE), _never_rests(changes)
    if named and restless and readings.nature.kind:
        return True
    if named or restless:
        level = {} if readings.nature.kind else {"series.kind": "level"}
        raise Question(
            f"The dates are irregular, and {readings.roles.value!r} is hardly ever the same twice running. "
            "What are the rows?",
            [
                Answer("changes, each of which holds until the next", {"series.gaps": "hold"} | level),
                Answer("readings, with nothing known between them", {"series.gaps": "keep"}),
            ],
        )
    return False


def _are_irregular(pauses: Floats) -> bool:
    """Weekends, and the winters between seasons of weekly visits, leave most pauses alike."""
    usual = np.median(pauses)
    return bool(pauses.max() >= LONG_PAUSE and usual > 3 and np.mean(abs(pauses - usual) <= 0.15 * usual) < 0.7)


def _never_rests(changes: Floats) -> bool:
    """Readings that often move by one notch would stand still about half as often."""
    alike = np.unique(abs(changes[changes != 0]).round(9), return_counts=True)[1].max()
    return bool(alike >= max(FEWEST_ALIKE, 0.2 * len(changes), 10 * np.sum(changes == 0)))
