"""The whole config."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from reportgen.config.analysis import AnalysisConfig
from reportgen.config.deliver import DeliverConfig
from reportgen.config.fields import Block, Text
from reportgen.config.measures import MOST_MEASURES, MeasureConfig, laid_over, with_a_measure_for_each_value
from reportgen.config.report import ReportConfig
from reportgen.config.series import SeriesConfig
from reportgen.config.source import SourceConfig
from reportgen.errors import suggest


def _folder_name(name: str) -> str:
    if not re.fullmatch(r'(?![. ])[^\x00-\x1f/\\:*?"<>|]{1,100}', name):
        raise ValueError(
            'it names a folder, so use up to 100 characters, none of / \\ : * ? " < > | and no dot first'
        )
    return name


class Config(Block):
    """A reportgen config. Paths are relative to the config's folder."""

    name: Annotated[Text, AfterValidator(_folder_name)] | None = None
    """The output folder's name. Default: the file's name without its ending."""
    title: Text | None = None
    """The report's title. Default: the series' label."""
    source: SourceConfig
    """Where the rows come from."""
    series: SeriesConfig = Field(default_factory=SeriesConfig)
    """How rows become one value for each period. A key left out is guessed, and the report says how."""
    analysis: AnalysisConfig = Field(default_factory=AnalysisConfig)
    """The models, and the choices that the methods leave open."""
    measures: Annotated[dict[Text, MeasureConfig], Field(max_length=MOST_MEASURES)] = {}
    """Several quantities by name, for one bulletin. Each lays its own keys over the three blocks above."""
    report: ReportConfig = Field(default_factory=ReportConfig)
    """What is written, and how it looks."""
    # No dump holds it, so it is never stored, and editing it makes no new report.
    deliver: DeliverConfig | None = Field(default=None, exclude=True)
    """Who is sent the report, and when."""

    @property
    def is_bulletin(self) -> bool:
        return bool(self.measures or self.series.by)

    @property
    def places(self) -> list[str]:
        """The paths and URLs of its data, apart from those of `measures`."""
        return list(filter(None, [self.source.csv, *(one.file for one in self.series.covariates.values())]))

    def each_measure(self) -> dict[str, Self]:
        """The config of each measure alone. Without `measures` there is one, whose name is empty."""
        blocks = ("source", "series", "analysis")
        return {
            name: self.model_copy(
                update={"measures": {}} | {key: laid_over(getattr(self, key), getattr(own, key)) for key in blocks}
            )
            for name, own in self.measures.items()
        } or {"": self}

    def read_measures(self) -> dict[str, Self]:
        """Those that are made from rows."""
        derived = {name for name, own in self.measures.items() if own.vector_index}
        return {name: config for name, config in self.each_measure().items() if name not in derived}

    def reports_on_groups(self, found: Iterable[SeriesConfig]) -> bool:
        """Given the measures' settings with their guesses. Nobody asked for reports on guessed groups."""
        wanted = self.report.group_reports
        return bool(self.series.by) or not any(one.by for one in found) if wanted is None else wanted

    @model_validator(mode="before")
    @classmethod
    def _several_values(cls, data: Any) -> Any:
        return with_a_measure_for_each_value(data)

    @model_validator(mode="after")
    def _measures_fit_together(self) -> Self:
        read = self.read_measures()
        if len({len(config.series.by) for config in self.each_measure().values()}) > 1:
            raise ValueError(
                "all measures share the groups, so give `by` in the config's own `series`. "
                "A measure may only name other columns in their place"
            )
        for name, own in self.measures.items():
            if not name.strip():
                raise ValueError("each of `measures` needs a name")
            for key, other in own.vector_index or ():
                if other not in read:
                    raise ValueError(
                        f"`measures.{name}.vector_index.{key}` is {other!r}, but no measure of that name is read "
                        f"from rows.{suggest(other, read)}"
                    )
        return self
