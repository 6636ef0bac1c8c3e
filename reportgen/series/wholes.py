"""The total over a bulletin's groups, and its subtotals: what the same rows give without `by`.

So a total rests on the same evidence as any series. Where that would raise a question, there is no total.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from reportgen.config.series import SeriesConfig
from reportgen.errors import InputError, suggest
from reportgen.series.build import Built
from reportgen.series.series import Series
from reportgen.table.cells import fold


def with_wholes(built: Built, build: Callable[[SeriesConfig], Built]) -> Built:
    if built.together is None:
        if built.settings.subtotals:
            raise InputError(
                "series.subtotals needs `by`, and values that can be combined over its groups. Levels cannot."
            )
        return built
    subtotals, total = tuple(_subtotals(built, built.together, build)), None
    if len(built.groups) > 1:
        with suppress(InputError):
            (total,) = build(built.together).groups
    return replace(built, subtotals=subtotals, total=total if total and _fits(total, built) else None)


def _fits(whole: Series, built: Built) -> bool:
    measure = built.groups[0].measure
    alike = {(one.calendar, one.measure.unit, one.measure.per) for one in (whole, *built.groups)}
    return len(alike) == 1 and whole.measure.aggregate == measure.aggregate


def _subtotals(built: Built, together: SeriesConfig, build: Callable[[SeriesConfig], Built]) -> Iterator[Series]:
    column = built.groups[0].about.group[0][0]
    known = {fold(label): label for label in (series.about.group[0][1] for series in built.groups)}
    for name, members in built.settings.subtotals.items():
        if fold(name) in known:
            raise InputError(f"series.subtotals: {name!r} is a {column} already. Give the subtotal another name.")
        for member in members:
            if fold(member) not in known:
                raise InputError(
                    f"series.subtotals.{name}: no group is called {member!r}.{suggest(member, known.values())}"
                )
        (series,) = build(together.model_copy(update={"where": _narrowed(together.where, column, members)})).groups
        yield replace(series, about=replace(series.about, group=((column, name),)))


def _narrowed(where: Mapping[str, Any], column: str, members: tuple[str, ...]) -> dict[str, Any]:
    return {name: labels for name, labels in where.items() if fold(name) != fold(column)} | {column: members}
