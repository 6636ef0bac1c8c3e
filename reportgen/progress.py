"""A progress bar, for someone who is watching."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(label: str, steps: int | None = None, *, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """Give a function that takes the steps done so far or, without `steps`, the bytes."""
    watched = shown and sys.stderr and sys.stderr.isatty()
    if not (watched and logging.getLogger("reportgen").isEnabledFor(logging.INFO)):
        yield lambda _: None
        return
    from rich import progress as bars
    from rich.console import Console

    figures = (bars.MofNCompleteColumn(), bars.TimeRemainingColumn()) if steps else (bars.FileSizeColumn(),)
    with bars.Progress(label, bars.BarColumn(), *figures, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=steps)
        yield lambda done: bar.update(task, completed=done)
