"""What a catch is divided by: collections, trap-nights, a column, or nothing."""

import numpy as np

from reportgen.arrays import Floats
from reportgen.config.series import SeriesConfig
from reportgen.errors import InputError
from reportgen.questions import Question, setting
from reportgen.table import timeline
from reportgen.table.cells import is_missing, name_key
from reportgen.table.dates import read_dates
from reportgen.table.guess.collections import PER_COLLECTION, effort_answers
from reportgen.table.guess.vocabulary import mentions
from reportgen.table.readings import Readings
from reportgen.table.spacing import day_numbers

LONGEST_SET = 366
TRAP = frozenset({"trap", "traps", "trapping", "ovitrap", "ovitraps", "light", "gravid", "pitfall", "sentinel"})
BY_HAND = frozenset(
    {"sweep", "sweeps", "sweeping", "drag", "drags", "dragging", "flag", "flagging", "dip", "dips", "dipping"}
    | {"leaf", "leaves", "shoots", "visual", "aspirator", "aspiration", "landing", "beating", "hand", "transect"}
)


def refuse_negative_catch(readings: Readings, settings: SeriesConfig) -> None:
    rows, roles = readings.rows, readings.roles
    negative = readings.ledger.kept & (readings.values < 0)
    rescaled = [name for name in roles.units if name_key(name) == "value_transform"]
    for name in rescaled:
        negative &= rows[name].test(is_missing)
    if roles.value and negative.any():
        missing = {**settings.replace, **dict.fromkeys(rows[roles.value].counts(np.flatnonzero(negative)))}
        raise InputError(
            f"A catch cannot be negative:\n{rows.examples(rows[roles.value], negative)}\n"
            f"Correct these, or if they mean missing: {setting('series.replace', missing)}"
        )


def find_effort(readings: Readings, settings: SeriesConfig) -> tuple[str, Floats | None]:
    """What the catch is divided by, and each row's amount of it where that is not simply one."""
    if readings.roles.effort:
        return readings.roles.effort, readings.effort
    # Whoever names an aggregation asks for that, and not for a rate.
    if settings.per == "none" or (settings.per is None and settings.aggregate):
        return "", None
    by_collection = settings.per == "collection" or (settings.per is None and readings.nature.kind == "level")
    nights = None if by_collection else _nights(readings, settings)
    return ("collection", None) if nights is None else ("trap_night", nights)


def _nights(readings: Readings, settings: SeriesConfig) -> Floats | None:
    rows, roles, used = readings.rows, readings.roles, readings.visited & readings.sampled
    names = (roles.set_on, roles.emptied_on or (roles.date[0] if roles.set_on not in roles.date else None))
    instead = f"Fill them in, or use {setting('series.per', 'collection')}"
    days = []
    for name in names:
        absent = used & rows[name].test(is_missing) if name else used
        if not name or absent.any():
            if settings.per != "trap_night":
                return None
            need = "Trap-nights need a sample_start_date and an end date on every row."
            if not name:
                answers = [*effort_answers(readings.source, roles.value), PER_COLLECTION]
                raise Question(f"{need} A column is absent.", answers)
            raise InputError(f"{need} These rows lack one:\n{rows.examples(rows[name], absent)}\n{instead}")
        dates = readings.dates if (name,) == roles.date else read_dates(rows[name], readings.dates.format, None)
        timeline.refuse_bad_dates(rows, rows[name], dates, used & np.isnat(dates.times), parts=(name,))
        days.append(day_numbers(dates.times))
    nights = (days[1] - days[0]) * used
    if (impossible := (nights > LONGEST_SET) | (nights < -1)).any():
        raise InputError(
            "These traps were set after they were emptied, or over a year before, so a date may be mistyped:\n"
            f"{rows.examples(rows[str(roles.set_on)], impossible)}\n"
            f"Correct them, or use {setting('series.per', 'collection')}"
        )
    if settings.per is None and not _were_left_out(readings, bool((nights > 0).any())):
        return None
    return np.where(used, np.maximum(nights, 1.0), np.nan)


def _were_left_out(readings: Readings, overnight: bool) -> bool:
    """Whether something stood out for nights. A sweep or a drag has none, even if only its month is known."""
    methods = [text for name in readings.roles.method for text in readings.rows[name].counts(readings.visited)]
    if any(mentions(text, TRAP) for text in methods):
        return True
    return overnight and not any(mentions(text, BY_HAND) for text in methods)
