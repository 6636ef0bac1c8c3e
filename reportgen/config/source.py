"""The `source` block: where the rows come from."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from reportgen.config.fields import Block, Duration, Text, as_list


class VecdynSearch(Block):
    search: Text
    """Keywords. Every dataset that matches is used, so next year's is picked up by itself."""


def _ids_or_search(value: Any) -> Any:
    if isinstance(value, dict | VecdynSearch):
        return value
    return value.split(",") if isinstance(value, str) else as_list(value)


Vecdyn = Annotated[
    Annotated[tuple[PositiveInt, ...], Field(min_length=1)] | VecdynSearch, BeforeValidator(_ids_or_search)
]


class SourceKeys(Block):
    csv: Text | None = None
    """A file (text, Excel, Parquet or JSON, also gzipped or zipped), a pattern such as `data/traps-*.csv`, or an
    http(s) URL. In a URL, `${NAME}` is read from the environment."""
    vecdyn: Vecdyn | None = None
    """VecDyn dataset ids, such as `[635, 667]`, or `{search: WORDS}`."""
    sheet: Text | None = None
    """The sheet of a workbook, file of a zip archive or key of a JSON file. Needed when several hold dates.
    `"*"` stacks those."""
    delimiter: Text | None = None
    """The character between columns, `tab`, or `space` for aligned text. Default: detected."""
    encoding: Text | None = None
    """The text encoding, such as `cp1250`. Default: detected among UTF-8, UTF-16 and Windows-1252."""
    stale_after: Duration | None = None
    """Mark the report as stale and exit with 3 when the data ended longer ago than this, such as `3 weeks`."""
    refresh_after: Duration = "28 days"
    """Download a cached VecDyn dataset again after this long, even if its row count is unchanged."""
    ca_bundle: Text | None = None
    """A PEM file of certificates to trust, for a server or proxy that the system does not know."""


class SourceConfig(SourceKeys):
    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.csv is None) == (self.vecdyn is None):
            raise ValueError("give either `csv` or `vecdyn`, and not both")
        return self
