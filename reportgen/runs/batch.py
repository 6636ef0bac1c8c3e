"""Make the reports of many drafts on one set of workers, and publish each."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

from reportgen.runs.crew import Crew
from reportgen.runs.draft import Draft
from reportgen.runs.outcome import Outcome
from reportgen.runs.ownership import check_owner
from reportgen.runs.produce import Order

log = logging.getLogger("reportgen")


def publish_drafts(drafts: Sequence[Draft], crew: Crew, *, force: bool) -> dict[Draft, Outcome | Exception]:
    outcomes: dict[Draft, Outcome | Exception] = {}
    with ExitStack() as locks:
        # Every run takes its locks in the same order, so two cannot wait for each other.
        for draft in sorted(drafts, key=lambda draft: draft.store.folder.name):
            try:
                locks.enter_context(draft.store.open())
                check_owner(draft.request.job, draft.store.folder)
                if not force and (manifest := draft.request.unchanged()):
                    outcomes[draft] = draft.request.outcome(manifest, changed=False)
            except Exception as error:
                outcomes[draft] = error
        pending = [draft for draft in drafts if draft not in outcomes]
        _make_reports(pending, crew, force)
        for draft, result in crew.map((draft, task) for draft in pending if (task := draft.overview())):
            draft.receive(None, result)
        for draft in pending:
            try:
                outcomes[draft] = draft.publish()
            except Exception as error:
                outcomes[draft] = error
    return outcomes


def _make_reports(drafts: Sequence[Draft], crew: Crew, force: bool) -> None:
    with _progress(sum(len(draft.groups) for draft in drafts)) as advance:

        def orders() -> Iterator[tuple[tuple[Draft, int], Order]]:
            for draft in drafts:
                for index, order in draft.orders(force=force):
                    if order:
                        yield (draft, index), order
                    else:
                        advance()

        for (draft, index), result in crew.make(orders()):
            draft.receive(index, result)
            advance()


@contextmanager
def _progress(total: int) -> Iterator[Callable[[], None]]:
    if total < 2 or not sys.stderr.isatty() or not log.isEnabledFor(logging.INFO):
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    # No refresh thread: a pool may have to be forked again after a crash.
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("Reports", total=total)
        yield partial(bar.update, task, advance=1, refresh=True)
