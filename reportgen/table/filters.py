"""Choose rows by their labels: `where`, `sampled`, and rows that total others."""

import re

import numpy as np

from reportgen.arrays import Bools, Floats, Times
from reportgen.errors import InputError, suggest
from reportgen.questions import setting
from reportgen.table.cells import fold, is_missing, name_key
from reportgen.table.columns import Column, Rows
from reportgen.table.guess.roles import TOTAL, Roles, yes_and_no
from reportgen.table.ledger import Ledger

_PLAIN_TOTAL = re.compile(r"(?i)(grand |sub-? ?)?totals?:?")
_WHOLE = re.compile(
    r"(?i)|both.*|overall|combined|everyone|world|global|nation.*|state-?wide|united states|usa?|uk"
)


def _comparable(text: str) -> str:
    """`2020.0` equals `2020`, but `007` is not `7`."""
    text = fold(text)
    return text.rstrip("0").removesuffix(".") if re.fullmatch(r"-?\d+\.\d+", text) else text


def matching(column: Column, values: tuple[str, ...], key: str) -> Bools:
    """The rows that hold one of these values, in any letter case. Finding none is an error."""
    wanted = set(map(_comparable, values))
    found = column.test(lambda text: _comparable(text) in wanted)
    if not found.any():
        known = [text for text in column.counts() if text and text != "BLANK"]
        near = "".join(near_names(value, known) for value in values[:3])
        listed = ", ".join(known[:15]) + f" and {len(known) - 15:,} more" * (len(known) > 15)
        raise InputError(
            f"{key}: no row has {describe(column.name, values)}.{near} The column holds: {listed or 'nothing'}."
        )
    return found


def near_names(value: str, known: list[str]) -> str:
    """Names that contain the value come first: `Aedes vexans` is often stored as `Aedes vexans sensu lato`."""
    longer = sorted(
        name for name in known if fold(value) and (fold(value) in fold(name) or fold(name) in fold(value).split())
    )
    if longer:
        return f" Did you mean {' or '.join(map(repr, longer[:4]))}?"
    return suggest(value, known[:5000], most=3)


def unmatched(column: Column, values: tuple[str, ...]) -> tuple[str, ...]:
    known = set(map(_comparable, column.texts))
    return tuple(value for value in values if _comparable(value) not in known)


def describe(name: str, values: tuple[str, ...]) -> str:
    return f"{name} = {' or '.join(values)}"


def drop_subtotals(rows: Rows, roles: Roles, times: Times, values: Floats, ledger: Ledger) -> None:
    """Drop dated rows labelled `Total`, which would count the others twice. `All` must also add up."""
    for name in roles.labels:
        column = rows[name]
        if name in roles.where or name in roles.by:
            continue
        if roles.value and (code := _sum_of_the_others(column, times, values, ledger.kept)) is not None:
            ledger.drop("total", column.codes == code, describe(name, (column.texts[code] or "(empty)",)))
        kept = ledger.kept
        for text in sorted(filter(TOTAL.fullmatch, column.texts)):
            totals = kept & (column.codes == column.texts.index(text))
            parts = kept & ~totals & np.isin(times, times[totals])
            adds_up = np.isclose(np.nansum(values[totals]), np.nansum(values[parts]), rtol=0.01)
            if parts.any() and (_PLAIN_TOTAL.fullmatch(text) or (adds_up and len(column.texts) > 2)):
                ledger.drop("total", totals, describe(name, (text,)))


def _sum_of_the_others(column: Column, times: Times, values: Floats, kept: Bools) -> int | None:
    """The label, such as `World`, whose value is the sum of the others' on date after date.

    Two parts can add up to a third by chance, so beside only two the label must say so too.
    """
    kept = kept & ~np.isnan(values)
    codes, amounts = column.codes[kept], values[kept]
    sizes = np.bincount(codes, np.abs(amounts), len(column.texts))
    code, parts = int(sizes.argmax()), np.count_nonzero(sizes) - 1
    if parts < (2 if _WHOLE.fullmatch(column.texts[code]) else 3) or not 0.45 < sizes[code] / sizes.sum() < 0.55:
        return None
    date = np.unique(times[kept], return_inverse=True)[1]
    own, others = (np.bincount(date, amounts * chosen) for chosen in (codes == code, codes != code))
    return code if len(np.unique(own)) >= 4 and np.isclose(own, others, rtol=1e-3).mean() >= 0.9 else None


def refuse_unsampled_zeros(rows: Rows, roles: Roles, values: Floats, kept: Bools) -> None:
    """Stop if a yes/no column suggests that most zeros stand for visits that were never made."""
    zero, known = kept & (values == 0), kept & ~np.isnan(values)
    for name in roles.labels if zero.sum() >= 3 else ():
        answers = yes_and_no(rows[name])
        if not answers or name in roles.by or name in roles.covariates.values():
            continue
        for yes, no in (answers, answers[::-1]):
            denied = known & matching(rows[name], (no,), name)
            if (
                denied.sum() >= 3
                and zero[denied].all()
                and 2 * denied.sum() > zero.sum()
                and (known & ~denied).any()
            ):
                raise InputError(
                    f"All {denied.sum():,} rows with {describe(name, (no,))} have {roles.value} = 0, and they are "
                    f"most of the {zero.sum():,} zeros. The first is {rows.place(np.argmax(denied))}. "
                    "Choose one:\n"
                    f"  they were not sampled: {setting('series.sampled', {name: yes})}\n"
                    f"  they are true zeros: {setting('series.sampled', {})}"
                )


def one_unit(rows: Rows, roles: Roles, used: np.ndarray) -> str:
    """The unit that a column states for these rows. Different units are never added."""
    stated = ""
    for name in roles.units:
        counts = rows[name].folded.counts(used)
        rescaled = name_key(name) == "value_transform"
        units = {text: count for text, count in counts.items() if not is_missing(text)}
        if not any(text[:1].isalpha() or text[:1] in "$€£%°" for text in units):
            continue
        kinds = {re.sub(r"s?\.?$", "", fold(text)) for text in units}
        if len(kinds) + (rescaled and len(units) < len(counts)) > 1:
            options = (
                f"  {text or 'no unit'} ({count:,}): {where_also(roles, name, text)}"
                for text, count in counts.items()
            )
            raise InputError(
                f"The column {name!r} holds different units, which cannot be added. Keep one:\n"
                + "\n".join(list(options)[:10])
            )
        stated = stated if rescaled else stated or next(iter(units))
    return stated


def where_also(roles: Roles, name: str, text: str) -> str:
    others = {column: values[0] if len(values) == 1 else values for column, values in roles.where.items()}
    return setting("series.where", {**others, name: text})
