"""The whole config."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from reportgen.config.analysis import AnalysisConfig
from reportgen.config.deliver import DeliverConfig
from reportgen.config.fields import Block, Text
from reportgen.config.report import ReportConfig
from reportgen.config.series import SeriesConfig
from reportgen.config.source import SourceConfig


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
    report: ReportConfig = Field(default_factory=ReportConfig)
    """What is written, and how it looks."""
    # No dump holds it, so it is never stored, and editing it makes no new report.
    deliver: DeliverConfig | None = Field(default=None, exclude=True)
    """Who is sent the report, and when."""
