"""Each chart and each table as a file of its own, named by its section and its place in that."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any
from unicodedata import normalize

from reportgen.report.charts import Chart
from reportgen.report.document import Cluster, DataTable, OwnText, Part, Report
from reportgen.report.writers.page_tables import file_stem, table_csv
from reportgen.report.writers.pictures import Picture
from reportgen.report.writers.prose import ReadOwnText


def write_figures(report: Report, picture: Callable[[Chart], Picture], read: ReadOwnText) -> dict[str, bytes]:
    files = {}
    for name, blocks in [("summary", report.front), *((one.id, one.blocks) for one in report.sections)]:
        parts = list(_flattened(blocks, read))
        charts = [part for part in parts if isinstance(part, Chart)]
        for stem, chart in zip(_stems(charts), charts, strict=True):
            files[f"figures/{name}-{stem}.svg"] = picture(chart).svg
            files[f"figures/{name}-{stem}.png"] = picture(chart).png
        for number, table in enumerate((part for part in parts if isinstance(part, DataTable)), 1):
            files[f"tables/{name}-{number}.csv"] = table_csv(table)
    return files


def _stems(charts: list[Chart]) -> Iterator[str]:
    """Distinct on any file system. No stem has an underscore of its own."""
    stems = [file_stem(chart.name) if chart.name else str(number) for number, chart in enumerate(charts, 1)]
    alike = [normalize("NFKD", stem).casefold() for stem in stems]
    for number, (stem, key) in enumerate(zip(stems, alike, strict=True), 1):
        yield stem if stem and alike.count(key) == 1 else f"{stem}_{number}"


def _flattened(blocks: Iterable[Part], read: ReadOwnText) -> Iterator[Any]:
    for block in filter(None, blocks):
        if isinstance(block, Cluster):
            yield from _flattened(block.blocks, read)
        else:
            yield from read(block) if isinstance(block, OwnText) else [block]
