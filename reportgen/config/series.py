"""The `series` block: how rows become one value for each period. A key left out is guessed and reported."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, FiniteFloat, model_validator

from reportgen.config.fields import SCALAR_OR_LIST, Block, FirstDay, LastDay, Text, Texts
from reportgen.errors import suggest

Aggregate = Literal["sum", "mean", "median", "min", "max", "count"]
Kind = Literal["amount", "level", "running_total", "share"]
NAMED_SPACINGS = ("hour", "day", "week", "epiweek", "week52", "fortnight", "4week", "month", "quarter", "year")
MOST_SUBTOTALS = 20


def _checked_spacing(every: str) -> str:
    minutes = re.fullmatch(r"([1-9]\d*)min", every)
    if re.fullmatch(r"([2-9]|10)year", every):
        return every
    if every in NAMED_SPACINGS or (minutes and 1440 % int(minutes[1]) == 0 and int(minutes[1]) < 1440):
        return {"60min": "hour"}.get(every, every)
    raise ValueError(
        f"use {', '.join(NAMED_SPACINGS)}, or minutes that divide a day, such as 5min."
        + suggest(every, NAMED_SPACINGS)
    )


class PerColumn(Block):
    column: Text
    """The column that holds the effort or the population."""
    times: Annotated[FiniteFloat, Field(gt=0)] = 1.0
    """Give the rate for this many, such as `100000`."""
    divided: bool = False
    """Whether the value is the rate already, such as a percentage positive. The column then weights it."""
    kind: Literal["amount", "level"] | None = None
    """Whether the column adds up over dates, as hours and tests do, or is a level, as a population is.
    Default: found from the data, or asked."""


class PoolsConfig(Block):
    size: Text
    """The column that holds the number of insects in the pool. A row with 0 is no pool."""
    positive: Annotated[dict[Text, Texts], Field(min_length=1, max_length=1)]
    """The column of results, and its value or values for a positive pool: `{result: Positive}`."""
    negative: Texts | None = None
    """That column's values for a negative pool. Pools with any other are left out, with a note.
    Default: those that plainly say so, such as `0`, `Negative` and `not detected`."""
    estimator: Literal["firth", "mle", "mir"] = "firth"
    """CDC's bias-corrected estimate, the maximum likelihood estimate, or the minimum infection rate."""


class Covariate(Block):
    aggregate: Aggregate = "mean"
    """How a period's rows become one number."""
    column: Text | None = None
    """The column to read. Default: the covariate's name."""
    file: Text | None = None
    """A second file, joined by period. Default: the source itself."""
    date: Texts | None = None
    """The second file's date column or columns. Default: detected."""
    date_format: Text | None = None
    """The second file's date format. Default: detected."""


def _covariate(value: Any) -> Any:
    return {"aggregate": value} if isinstance(value, str) else value


class SeriesConfig(Block):
    date: Texts | None = None
    """The date column, or several, such as `[year, week]` or `[year, month]`."""
    date_format: Text | None = None
    """The dates' spelling in `strptime` codes, in quotes: `"%d/%m/%Y"`."""
    undated: Literal["drop", "above"] | None = None
    """Whether a value without a date is left out or takes the date `above` it. Default: `drop` a few, else ask."""
    value: Annotated[Text, SCALAR_OR_LIST] | None = None
    """The column to report on, or a list of columns for a bulletin with a measure for each. A line list, with
    one row a case, has none."""
    kind: Kind | None = None
    """What the values are. An `amount` adds over time and places: cases, sales, rain. A `level` is averaged
    over time, and over places only with `aggregate`: temperature, price. A `running_total` is differenced within
    each place. A `share` is a part of a whole. Default: found from the data, or asked."""
    label: Text | None = None
    """What the report calls the quantity. Default: the column's name, or the table's own title for it."""
    unit: Text | None = None
    """Written beside each number: `cases`, `°F`, `$`. Default: a sign that the cells carry, or none."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, for a column that could be read either way."""
    replace: dict[Text, FiniteFloat | None] = {}
    """The number that a cell's text stands for, or `null` for missing: `{"<5": 2.5, "-999": null}`."""
    where: dict[Text, Texts] = {}
    """Keep the rows that have one of these values in each of these columns."""
    exclude: dict[Text, Texts] = {}
    """Leave out the rows that have one of these values in any of these columns. They are no effort either."""
    respell: dict[Text, dict[Text, Text]] = {}
    """Labels to read as others, by column: `{disease: {Influenza: flu}}`."""
    totals: Literal["once", "keep"] = "once"
    """Whether what a row such as `All regions` totals is counted `once`, or all rows are kept as parts."""
    sampled: dict[Text, Texts] | None = None
    """Rows without these values mean "not sampled", whatever their value. `{}` says that all rows were."""
    start: FirstDay | None = None
    """The first day that the data covers. Earlier rows are left out."""
    end: LastDay | None = None
    """The last day that the data covers. Later rows are left out."""
    by: Texts = ()
    """Write a bulletin of the groups in these columns, and a report for each."""
    subtotals: Annotated[dict[Text, Texts], Field(max_length=MOST_SUBTOTALS)] = {}
    """Further rows for the bulletin, each of some labels of the first `by` column: `{City: [North, South]}`."""
    site: Texts | None = None
    """The column or columns that identify a trap or a place."""
    species: Texts | None = None
    """The column or columns that split one collection's catch, such as species and sex. Rows that differ only
    in these share their effort or denominator."""
    every: Annotated[Text, AfterValidator(_checked_spacing)] | None = None
    """The period: minutes such as `5min`, `hour`, `day`, `week` (ISO, or a weekly table's own), `epiweek` (MMWR),
    `week52` (52 a year, restarting on 1 January), `fortnight`, `4week`, `month`, `quarter` or `year`; `2year` to
    `10year` for a table with a row every so many years."""
    season_start: Annotated[int, Field(ge=1, le=12)] | None = None
    """The month in which a season begins. Default: January, unless that would cut the busy time in two."""
    aggregate: Aggregate | None = None
    """How a period's rows become one number. `count` counts the rows. Default: what `kind` implies."""
    per: Literal["collection", "trap_night", "none"] | PerColumn | None = None
    """Divide by effort. Default for trap data: `trap_night` if every row has a start date, else `collection`."""
    pools: PoolsConfig | None = None
    """For pooled tests, with a row for each pool. The value is then the infection rate per 1,000."""
    gaps: Literal["keep", "zero", "interpolate", "hold"] | None = None
    """What a period without rows becomes. With `hold`, each row's level lasts until the next.
    Default: `keep` it as not sampled; `zero` for a line list; `hold` for a list of changes."""
    duplicates: Literal["once", "keep", "latest"] = "once"
    """Whether a row that is in two files or datasets counts `once` or each time. With `latest`, a later file's
    rows replace the earlier ones of the same date and site."""
    covariates: dict[Text, Annotated[Covariate, BeforeValidator(_covariate)]] = {}
    """Other quantities to test, each with its aggregation: `{MaxTemp: mean, Precip: sum}`."""

    @model_validator(mode="after")
    def _pools_decide_the_value(self) -> Self:
        given = [key for key in ("value", "kind", "aggregate", "per") if getattr(self, key) is not None]
        given += ["gaps"] * (self.gaps not in (None, "keep"))
        if self.pools and given:
            raise ValueError(f"with `pools` the value is the infection rate, so remove `{'` and `'.join(given)}`")
        return self

    @model_validator(mode="after")
    def _ordered_span(self) -> Self:
        if self.start and self.end and self.start > self.end:
            raise ValueError(f"`start` ({self.start}) is after `end` ({self.end})")
        return self
