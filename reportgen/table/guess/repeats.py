"""Rows that repeat a date and its labels: a correction, a slip, or another quantity."""

import numpy as np
import pandas as pd

from reportgen.arrays import Floats
from reportgen.questions import Answer, Question
from reportgen.table.crowding import STRAY, Crowding
from reportgen.table.guess.date_choice import sounder_weeks
from reportgen.table.guess.kind import ANSWERS
from reportgen.table.guess.vocabulary import lists_sales

MOST_DOUBLED, FEWEST_AGAIN = 6, 6
PLAIN_MEAN = Answer("their plain mean", {"series.aggregate": "mean"})
FAR = 3
"""How many usual steps apart a date's readings may lie, and still be of one thing."""


def refuse_repeated_dates(crowding: Crowding) -> None:
    readings, kind = crowding.readings, crowding.readings.nature.kind
    if kind in ("level", "share"):
        _refuse_unlike_levels(crowding)
    elif readings.keys.shape.keyed and kind != "running_total":
        _refuse_repeats(crowding, kind)
    elif not readings.keys.shape.keyed:
        _refuse_second_run(crowding)


def _refuse_repeats(crowding: Crowding, kind: str | None) -> None:
    """In a table of one row for each period, a second is more often a correction or a slip than an amount."""
    readings = crowding.readings
    if (
        crowding.over_time
        and crowding.calendar.every != "week52"
        and readings.date.name in readings.rows.columns
        and not readings.spans
    ):
        _refuse_doubled_period(crowding)
    if crowding.repeats_in_regular_rows:
        repeats = crowding.repeats
        added = {"series.duplicates": "keep"} | ({} if kind else ANSWERS["amount"].settings)
        labels = " and ".join(map(repr, readings.keys.shape.dimensions))
        raise Question(
            f"Nearly every date has one row{f' for each {labels}' * bool(labels)}, but {len(repeats):,} rows "
            f"repeat the date{' and labels' * bool(labels)} of another. "
            f"The first is {readings.rows.place(repeats[0])}.",
            [
                Answer("the last row counts", {"series.duplicates": "latest"}),
                Answer("they are to be added", added),
            ],
        )


def _refuse_second_run(crowding: Crowding) -> None:
    """A table that runs through its dates and labels, and then through them again, is no list of events."""
    readings, keys, rows = crowding.readings, crowding.readings.keys, crowding.rows
    if keys.roles.one_row_a_case or lists_sales(readings.source.names) or not crowding.repeats_in_regular_rows:
        return
    repeats = crowding.repeats
    firsts = np.setdiff1d(rows, repeats)
    again = firsts[np.isin(keys.unit[firsts], keys.unit[repeats])]
    below = (
        len(repeats) >= FEWEST_AGAIN and readings.rows.number[repeats].min() > readings.rows.number[again].max()
    )
    if below or readings.source.reshaped:
        raise Question(
            f"{len(repeats):,} values have the date and labels of one above them. The first is "
            f"{readings.rows.place(repeats[0])}. If they measure something else, give them a label of their own.",
            [Answer("they are to be added", {"series.duplicates": "keep"})],
        )


def _refuse_unlike_levels(crowding: Crowding) -> None:
    """A second reading of one thing is about as near to the first as the next date's is."""
    if not crowding.surplus or not len(repeats := crowding.repeats):
        return
    readings, few = crowding.readings, len(repeats) <= STRAY * len(crowding.rows)
    if not (few or crowding.regular):
        return
    gaps, steps = _gaps_and_steps(crowding)
    # A few repeats may lie far apart by chance.
    if crowding.regular and np.median(gaps) > FAR * (1 + FAR / len(gaps)) * (np.median(steps) or steps.mean()):
        last = Answer("the last row counts", {"series.duplicates": "latest"})
        raise Question(
            f"{len(repeats):,} rows repeat the date of another, and differ from it far more than one date does "
            f"from the next. The first is {readings.rows.place(repeats[0])}. If they measure something else, "
            "choose the rows with series.where.",
            [*[last] * readings.keys.shape.keyed, PLAIN_MEAN],
        )
    if few and crowding.whole_days and (limit := FAR * np.quantile(steps, 0.99)) < gaps.max():
        _refuse_stray_levels(crowding, limit)


def _refuse_stray_levels(crowding: Crowding, limit: float) -> None:
    """Of two rows for one date, one that lies far from the dates around it is a slip, and no second reading."""
    readings, table = crowding.readings, _as_table(crowding).sort_values("time")
    around = table.groupby("unit")["value"].rolling(11, 1, center=True).median().droplevel(0)
    stray = ((table["value"] - around).abs() > limit) & table.duplicated(["unit", "time"], keep=False)
    if stray.any():
        far, date = np.isin(np.arange(len(readings.rows)), stray.index[stray]), readings.date
        without = Answer("leave out those dates", {f"series.exclude.{date.name}": sorted(date.counts(far))})
        raise Question(
            "These rows share their date with another, and lie far from it and from the dates around it:\n"
            f"{readings.rows.examples(readings.rows[str(readings.roles.value)], far)}\nDelete them if you can.",
            [*[without] * (date.name in readings.rows.columns), PLAIN_MEAN],
        )


def _as_table(crowding: Crowding) -> pd.DataFrame:
    readings, rows = crowding.readings, crowding.rows
    cells = {"unit": readings.keys.unit[rows], "time": readings.times[rows], "value": readings.values[rows]}
    return pd.DataFrame(cells, rows)


def _gaps_and_steps(crowding: Crowding) -> tuple[Floats, Floats]:
    """The widest gap among each repeated date's values, and how far a date's extremes are from the next one's."""
    table = _as_table(crowding).sort_values("value")
    table["gap"] = table.groupby(["unit", "time"])["value"].diff()
    dates = table.groupby(["unit", "time"]).agg(low=("value", "min"), high=("value", "max"), gap=("gap", "max"))
    steps = dates.groupby("unit")[["low", "high"]].diff().abs().mean(axis=1).dropna()
    return dates["gap"].dropna().to_numpy(), steps.to_numpy() if len(steps) else np.array([np.inf])


def _refuse_doubled_period(crowding: Crowding) -> None:
    """A weekly table may give New Year's week under two dates. Two halves of it would add up to a usual week."""
    readings, rows = crowding.readings, crowding.rows
    dated = pd.DataFrame({"time": crowding.times[rows], "value": readings.values[rows], "row": rows})
    dated = dated.groupby("time").agg(value=("value", "sum"), row=("row", "first"))
    period = crowding.calendar.number(dated.index.to_numpy())
    totals, again = dated["value"].groupby(period).sum(), np.diff(period, prepend=period[0] - 1) == 0
    if crowding.calendar.subdaily or again.mean() > STRAY or again.sum() > MOST_DOUBLED:
        return
    neighbours = np.fmax(totals.shift(1), totals.shift(-1))
    high = np.isin(period, totals.index[totals > 1.5 * neighbours])
    if len(doubled := dated["row"][again & high & (dated["value"] > totals[period].to_numpy() / 4)]):
        texts = [readings.date.at(row) for row in doubled]
        weeks = sounder_weeks(readings.source.preview, readings.source.preview[readings.date.name])
        raise Question(
            f"Nearly every period has one date, but {', '.join(texts)} falls in the period of the date before.",
            [
                *[Answer(f"it is misdated, and {weeks!r} is right", {"series.date": weeks})] * bool(weeks),
                Answer("it is given twice", {f"series.exclude.{readings.date.name}": texts}),
                Answer("both are to be added", {"series.duplicates": "keep"}),
            ],
        )
