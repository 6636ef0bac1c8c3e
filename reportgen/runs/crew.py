"""How the work of a command is shared out among processes."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from reportgen.config.schema import Config
from reportgen.runs.imports import trim_imports
from reportgen.runs.outcome import Files, Options
from reportgen.runs.workers import Key, Workers

if TYPE_CHECKING:
    from reportgen.runs.produce import Order

LARGE_FILE = 30_000_000


class Crew(Workers):
    """Many reports go whole to the workers. For a single one, importing libraries is most of the time, so one
    worker loads those that draw and typeset while this process loads those that read and fit.
    """

    def __init__(self, options: Options, targets: int) -> None:
        super().__init__()
        self._options, self._targets = options, targets
        self._hired = self._renders_only = False

    def hire(self, config: Config) -> None:
        """Start the workers, once it is known that there is work."""
        if self._hired:
            return
        self._hired, jobs = True, self._options.jobs
        prepare = trim_imports if self._options.own_process else bool
        if self._options.scheduler:
            self.join(self._options.scheduler)
        elif jobs > 1 and (self._targets > 1 or config.series.by):
            count = jobs if config.series.by else min(jobs, self._targets)
            self.start(count, partial(_warm_up, config.report.formats, prepare))
        elif jobs > 1 and "reportgen.report.pages" not in sys.modules:
            self._renders_only = True
            self.start(1, partial(_warm_up, config.report.formats, None))
        prepare()

    def make(self, orders: "Iterable[tuple[Key, Order]]") -> Iterator[tuple[Key, Files | Exception]]:
        """Each order's files, or its failure, as they come."""
        from reportgen.runs.produce import produce

        if self._renders_only:
            return Workers().map((key, partial(produce, order, self.call)) for key, order in orders)
        return self.map((key, partial(produce, order)) for key, order in orders)

    @contextmanager
    def reading(self, size: int) -> Iterator[None]:
        """Reading a large file leaves Python idle, so the analysis is imported meanwhile."""
        with ThreadPoolExecutor(1) as thread:
            if self._renders_only and size > LARGE_FILE:
                # pandas first: two threads that import one package can each see it half made.
                import_module("reportgen.series.build")
                thread.submit(import_module, "reportgen.analysis.analyse")
            yield


def _warm_up(formats: Sequence[str], before_analysis: Callable[[], object] | None) -> None:
    if before_analysis:
        before_analysis()
        import_module("reportgen.analysis.analyse")
    import_module("reportgen.report.render").prepare_rendering(formats)
