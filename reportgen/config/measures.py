"""The `measures` block: several quantities in one bulletin, each with its own keys laid over the config's."""

from typing import Any, Self, TypeVar

from pydantic import Field, model_validator

from reportgen.config.analysis import AnalysisConfig
from reportgen.config.fields import Block, Text
from reportgen.config.series import SeriesConfig
from reportgen.config.source import SourceKeys

Keys = TypeVar("Keys", bound=Block)
MOST_MEASURES = 100
BY_COLUMN = ("where", "exclude", "respell")
"""A measure's filter on one column leaves the config's filters on the others standing."""


class VectorIndexConfig(Block):
    abundance: Text
    """The measure that gives the catch for each unit of effort."""
    infection: Text
    """The measure that has `series.pools`."""


class MeasureConfig(Block):
    source: SourceKeys = Field(default_factory=SourceKeys)
    """Keys that take the place of the config's `source` keys."""
    series: SeriesConfig = Field(default_factory=SeriesConfig)
    """Keys that take the place of the config's `series` keys. All measures share the period and the groups."""
    analysis: AnalysisConfig = Field(default_factory=AnalysisConfig)
    """Keys that take the place of the config's `analysis` keys, such as a `threshold`."""
    vector_index: VectorIndexConfig | None = None
    """Make this measure from two others, and not from rows."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.source.csv and self.source.vecdyn:
            raise ValueError("give its source either `csv` or `vecdyn`, and not both")
        return self


def given(block: Block) -> dict[str, Any]:
    return {key: value for key, value in block if key in block.model_fields_set}


def laid_over(base: Keys, own: Block) -> Keys:
    keys = given(own)
    if isinstance(own, SourceKeys) and (own.csv or own.vecdyn):
        keys = {"csv": None, "vecdyn": None} | keys
    keys |= {key: getattr(base, key) | keys[key] for key in BY_COLUMN if keys.get(key)}
    return base.model_copy(update=keys)


def with_a_measure_for_each_value(data: Any) -> Any:
    """`value: [cases, deaths]` is short for two measures, to which `measures` may add keys."""
    series = data.get("series") if isinstance(data, dict) else None
    if not (isinstance(series, dict) and isinstance(columns := series.get("value"), list | tuple) and columns):
        return data
    own = data.get("measures", {})
    if (len(columns) == 1 and not own) or not isinstance(own, dict):
        return data | {"series": series | {"value": columns[0]}}
    measures = {}
    for column in map(str, columns):
        measure = own.get(column, {})
        if isinstance(measure, dict) and isinstance(keys := measure.get("series", {}), dict):
            measure = measure | {"series": {"value": column} | keys}
        measures[column] = measure
    others = {name: measure for name, measure in own.items() if name not in measures}
    return data | {"series": series | {"value": None}, "measures": measures | others}
