"""The total over a bulletin's groups, and its subtotals: what the same rows give without `by`.

So a total rests on the same evidence as any series. Where that would raise a question, there is no total.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.arrays import take
from reportgen.config.series import SeriesConfig
from reportgen.errors import InputError
from reportgen.series.build import Built
from reportgen.series.series import Series, Status
from reportgen.table.cells import fold

Build = Callable[[SeriesConfig], Built]


def with_wholes(built: Built, given: SeriesConfig, build: Build) -> Built:
    if (together := built.together) is None:
        return built
    built = replace(built, subtotals=tuple(_subtotals(built, together, build)))
    if len(built.groups) == 1:
        return built
    # A kind in the config says that the groups add up. A guessed one does not, so `init` must not write it down.
    unsaid = {} if together.per else {"kind": given.kind}
    try:
        (total,) = build(together.model_copy(update=unsaid)).groups
    except InputError:
        return replace(built, settings=built.settings.model_copy(update=unsaid))
    return replace(built, total=total) if _fits(total, built.groups) else built


def awaiting_groups(built: Built) -> Built:
    """The last period of a total rate is partial while most of its groups have yet to report."""

    def members(subtotal: Series) -> list[Series]:
        names = {*map(fold, built.settings.subtotals[subtotal.about.name])}
        return [one for one in built.groups if fold(one.about.group[0][1]) in names]

    subtotals = tuple(_awaiting(one, members(one)) for one in built.subtotals)
    return replace(built, subtotals=subtotals, total=built.total and _awaiting(built.total, built.groups))


def _awaiting(whole: Series, groups: Sequence[Series]) -> Series:
    if whole.effort is None or not len(whole.sampled):
        return whole
    last = whole.sampled[-1]
    late = due = 0.0
    for one in groups:
        at = whole.first + last + np.arange(-2, 1) - one.first
        if one.effort is not None and (present := np.isfinite(take(one.value, at)))[1]:
            due += one.effort[at[1]]
            late += one.effort[at[1]] * (present[0] and not present[2])
    if late <= due / 2:
        return whole
    return replace(whole, status=np.where(whole.positions == last, int(Status.PARTIAL), whole.status))


def _fits(whole: Series, groups: Sequence[Series]) -> bool:
    alike = {
        (one.calendar, (measure := one.measure).kind, measure.unit, measure.per, measure.aggregate)
        for one in (whole, *groups)
    }
    return len(alike) == 1


def _subtotals(built: Built, together: SeriesConfig, build: Build) -> Iterator[Series]:
    """Of the members that this measure has."""
    column = built.groups[0].about.group[0][0]
    known = {fold(series.about.group[0][1]) for series in built.groups}
    others = {name: labels for name, labels in together.where.items() if fold(name) != fold(column)}
    for name, members in built.settings.subtotals.items():
        if fold(name) in known:
            raise InputError(f"series.subtotals: {name!r} is a {column} already. Give the subtotal another name.")
        if present := tuple(member for member in members if fold(member) in known):
            (series,) = build(together.model_copy(update={"where": others | {column: present}})).groups
            yield replace(series, about=replace(series.about, group=((column, name),)))
