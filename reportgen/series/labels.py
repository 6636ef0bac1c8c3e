"""The name of a series' quantity, and a title that says what it covers."""

from collections.abc import Iterator

from reportgen.arrays import Ints
from reportgen.series.measure import Measure
from reportgen.table.cells import is_words
from reportgen.table.columns import Column
from reportgen.table.crowding import Crowding
from reportgen.table.guess.naming import make_title
from reportgen.table.guess.parts import is_tabulated
from reportgen.table.guess.vocabulary import (
    ILLNESS,
    NEGATION,
    PARTITION,
    PLACE,
    PLAIN_TOTAL,
    RUNNING,
    is_bare,
    mentions,
    readable,
    says,
    words,
)
from reportgen.table.readings import Readings

MOST_NAMED = 5


def default_label(readings: Readings, measure: Measure, species: Column | None, kept: Ints) -> str:
    if measure.is_infection_rate:
        return "Infection rate"
    name = readable(readings.naming.text)
    if measure.aggregate == "count" and readings.roles.value:
        name = "Records"
    elif readings.roles.vecdyn:
        found = [text for text in (species.counts(kept) if species else ()) if text != "(empty)"]
        name = found[0] if len(found) == 1 else "Catch"
    elif measure.kind == "running_total":
        name = _of_the_steps(name)
    elif name == "Value" and _is_a_quantity(readings.naming.heading):
        name = readings.naming.heading
    if measure.per and not measure.per_words:
        return f"{name} as a share of {measure.effort_words}"
    return f"{name} {measure.per_words}".strip()


def _is_a_quantity(heading: str) -> bool:
    """A file called `daily steps` names its values, but not one called `sales 2024 final`."""
    said = words(heading)
    return 0 < len(said) <= 3 and all(map(str.isalpha, said)) and says(said[-1]) in ("amount", "level")


def _of_the_steps(name: str) -> str:
    """`Cumulative cases`, once differenced, are `New cases`."""
    rest = [word for word in name.split() if word.lower().strip("()") not in RUNNING | {"total"}]
    if rest and (rest[0].istitle() or name.isupper()):
        rest[0] = rest[0].lower()
    start = "Increase in" if says(name) in ("level", "share") else "New"
    return " ".join([start, *rest]) if rest and not is_bare(" ".join(rest)) else "Increase in the total"


def default_title(readings: Readings, crowding: Crowding, label: str, own_label: bool) -> str:
    """`own_label` says that the config gave the label, which then needs no heading."""
    chosen = [*readings.roles.where.items(), *((name, (text,)) for name, text in readings.totals.chosen)]
    covers = [
        " and ".join(texts)
        if all(is_words(text) and len(text) > 2 for text in texts)
        else f"{name} {', '.join(texts)}"
        for name, texts in chosen
        if len(texts) <= MOST_NAMED and all(texts) and not PLAIN_TOTAL.fullmatch(texts[0])
    ]
    covers += [readings.naming.code] * bool(readings.naming.code and not own_label)
    places = [] if own_label or readings.roles.vecdyn else readings.source.stated(frozenset({"station", "site"}))
    covers += [place for place in places if is_words(place)][:1]
    heading = "" if own_label or readings.roles.vecdyn else readings.naming.heading
    for kinds in _pooled_kinds(readings, crowding):
        # Page one names what is pooled too, so a title need not break off in the middle of it.
        covers += [kinds] * (not make_title(label, heading, [*covers, kinds]).endswith("…"))
    return make_title(label, heading, covers)


def _pooled_kinds(readings: Readings, crowding: Crowding) -> Iterator[str]:
    """Cases in people and in horses can be added, but the reader must know that they were."""
    roles = readings.roles
    for name in (
        crowding.pooled if not readings.trap and crowding.pooled and is_tabulated(readings, crowding.rows) else ()
    ):
        # All ages leave nobody out, but a publisher's total of three illnesses is not all illness.
        whole = name in readings.totals.found and mentions(name, PARTITION - ILLNESS)
        if not (whole or name in (*roles.site, *roles.where) or mentions(name, PLACE)):
            labels = list(readings.rows[name].folded.counts(crowding.rows))
            # `Yes` and `No` name nothing without their column.
            answers = any(label.lower() in NEGATION | {"false", "n"} for label in labels)
            if len(labels) <= MOST_NAMED and all(map(is_words, labels)) and not answers:
                yield f"{', '.join(labels[:-1])} and {labels[-1]} together"
