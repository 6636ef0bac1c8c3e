"""Keep each row's fate, so that the rows of any group can be accounted for step by step."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.arrays import Bools, Ints

KEPT = 0
StepCode = Literal[
    "read",  # rows below the header
    "blank",  # wholly empty rows
    "total",  # total, footnote and repeated header rows; `detail` is set for dated rows: `region = Total`
    "no_date",
    "span",  # outside `start` and `end`
    "to_come",  # empty rows for periods that have no figures yet
    "duplicate",  # present in an earlier dataset
    "repeated",  # further rows with their date's one figure
    "superseded",  # a later file has the same date and site
    "where",
    "exclude",
    "whole",  # parts left out in favour of the row that totals them; `detail` names it: `region = World`
    "coarse",  # rows that cover more time than a period
    "finer",  # rows whose time a longer row covers too
    "group",  # rows of other groups
    "not_sampled",  # ruled out by `sampled`
    "empty_trap",  # species BLANK: effort, but no catch
    "opening",  # first values of running totals, which hold all that went before
    "no_value",
    "no_effort",  # the `per` column, named in `detail`, is empty or zero
    "no_pool",  # pooled tests: a size of 0
    "retested",  # a pool that another row lists too
    "no_size",  # a pool whose size is missing, or 0 though it was positive
    "no_result",  # a pool that is neither positive nor negative
]


@dataclass(frozen=True)
class LedgerStep:
    code: StepCode
    rows_in: int
    rows_out: int
    detail: str = ""
    """The user's own words for the step, such as `sample_sex = female`."""


class Ledger:
    def __init__(self, rows: int) -> None:
        self._fate = np.zeros(rows, np.int16)
        self._steps: list[tuple[StepCode, str]] = [("read", "")]

    @property
    def kept(self) -> Bools:
        return self._fate == KEPT

    def drop(self, code: StepCode, rows: Bools, detail: str = "") -> None:
        """Leave out those of these rows that are still kept."""
        self._fate[rows & self.kept] = len(self._steps)
        self._steps.append((code, detail))

    def reopen(self, code: StepCode) -> None:
        """Keep again the rows that a step left out, so that a later one can say better why."""
        self._fate[self.left_at(code)] = KEPT

    def left_at(self, *codes: StepCode) -> Bools:
        left = np.zeros(len(self._fate), bool)
        for step, (code, _) in enumerate(self._steps):
            if code in codes:
                left |= self._fate == step
        return left

    def steps(self, rows: Ints | slice = slice(None)) -> tuple[LedgerStep, ...]:
        """The steps that removed any of these rows, and those that the config asked for."""
        lost = np.bincount(self._fate[rows], minlength=len(self._steps)).tolist()
        left = sum(lost)
        steps = [LedgerStep("read", left, left)]
        for (code, detail), count in zip(self._steps[1:], lost[1:], strict=True):
            if count or (detail and code in ("where", "exclude", "span", "not_sampled")):
                steps.append(LedgerStep(code, left, left - count, detail))
                left -= count
        return tuple(steps)
