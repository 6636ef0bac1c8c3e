"""How the work of a command is shared out among processes."""

import sys
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from reportgen.config.schema import Config
from reportgen.runs.outcome import Options, Outcome
from reportgen.runs.workers import Workers

if TYPE_CHECKING:
    from reportgen.runs.draft import Draft


class Crew(Workers):
    """Many reports go whole to the workers. For a single one, importing libraries is most of the time, so one
    worker loads those that draw and typeset while this process loads those that read and fit.
    """

    def __init__(self, options: Options, targets: int) -> None:
        super().__init__()
        self._options, self._targets = options, targets
        self._renders_only = False

    def hire(self, config: Config) -> None:
        """Start the workers, once it is known that there is work."""
        if self.executor:
            return
        formats = config.report.formats
        if self._options.scheduler:
            self.join(self._options.scheduler)
        elif self._options.jobs == 1:
            return
        elif self._targets > 1 or config.series.by:
            count = self._options.jobs if config.series.by else min(self._options.jobs, self._targets)
            self.start(count, partial(warm_up, formats, analysis=True))
        elif "reportgen.report.pages" not in sys.modules:
            self._renders_only = True
            self.start(1, partial(warm_up, formats, analysis=False))

    def publish(self, drafts: Sequence["Draft"]) -> "dict[Draft, Outcome | Exception]":
        from reportgen.runs.batch import publish_drafts
        from reportgen.runs.produce import produce

        if self._renders_only:
            return publish_drafts(drafts, Workers(), partial(produce, run=self.call), force=self._options.force)
        return publish_drafts(drafts, self, force=self._options.force)


def warm_up(formats: Sequence[str], *, analysis: bool) -> None:
    from reportgen.report.render import prepare_rendering

    if analysis:
        import reportgen.analysis.analyse  # noqa: F401
    prepare_rendering(formats)
