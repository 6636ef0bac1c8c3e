"""The record of how a series was made: what was guessed, dropped, filled or found odd.

These are codes and numbers. `templates/sentences/data.toml` has a sentence for each code.
"""

from dataclasses import dataclass
from typing import Literal

from reportgen.sources.fetched import Origin
from reportgen.table.ledger import LedgerStep

NoticeCode = Literal[
    "no_zeros",  # trap data in which no zero was recorded
    "few_zeros",  # count: zeros, too few for empty traps to have been recorded
    "no_zeros_for",  # names: the species without zeros, where others have them
    "corrections",  # count: times that a running total fell; names: the first ISO dates
    "shared_out",  # count: rows whose days lie in two periods, and which were divided between them
    "implied_zeros",  # count: collections with no row for the species, counted as zero
    "mixed",  # column holds several trap types, sexes, stages or species: names, with counts of rows
    "repeats",  # count: rows that repeat another row of the same dataset, and were kept
    "replaced",  # count: cells changed by `replace`; names: their texts
    "line_list",  # count: periods without a row, counted as zero
    "unlisted_zero",  # count: periods without a row in a table that lists no zeros, counted as zero
    "filled_zero",  # count: periods
    "interpolated",  # count: periods
    "held",
    "clock_change",  # count: readings in an hour that the clocks repeated
    "rows_changed",  # the latest period of a panel has count rows; counts: the number that most have
    "covariate_gaps",  # column: the covariate; count: observed periods without it
    "fixed_offset",  # the clocks changed, so all times are on the last one; names: its offset; count: rows moved
    "not_recorded",  # count: collections left out of the effort, as their datasets never record this species
    "unmatched",  # column: a `where` column; names: those of its listed values that no row has
    "extra_rows",  # count: periods with several rows, where nearly all have one; names: the first ISO dates
    "uneven_days",  # totals of irregular visits; count: days with rows; counts: the fewest and most in a period
    "no_result",  # count: pools that are neither positive nor negative; names: their results, with counts
    "no_size",  # count: pools without a size; names: the first rows; counts: the positive among them
    "all_positive",  # count: periods in which every pool was positive
    "species_together",  # a vector index whose catches or pools name no species
    "never_tested",  # names: species that were caught, and are no part of the vector index
    "never_caught",  # names: species that were tested, and are not among the catches
    "catch_untested",  # count: periods with a catch but no result, and so no vector index
    "species_untested",  # count: periods in which one of the index's species was caught but not tested
]


@dataclass(frozen=True)
class Notice:
    code: NoticeCode
    count: int = 0
    column: str = ""
    names: tuple[str, ...] = ()
    counts: tuple[int, ...] = ()


@dataclass(frozen=True)
class Choice:
    """A setting that the config left open."""

    key: str
    """As `--set` takes it: `series.every`."""
    value: str


@dataclass(frozen=True)
class About:
    label: str
    """What the quantity is called, in the user's words."""
    title: str = ""
    """The label with what it covers, for a config that gives no title."""
    group: tuple[tuple[str, str], ...] = ()
    """With `by`: each column and its value."""
    origin: Origin = Origin("frame")  # noqa: RUF009
    choices: tuple[Choice, ...] = ()
    ledger: tuple[LedgerStep, ...] = ()
    notices: tuple[Notice, ...] = ()

    @property
    def name(self) -> str:
        return ", ".join(name for _, name in self.group)

    @property
    def key(self) -> tuple[str, ...]:
        """The group, as two files that spell it in other capitals both know it."""
        return tuple(name.casefold() for _, name in self.group)
