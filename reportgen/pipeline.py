"""The stages in order: config, fetch, series, then analysis and report on the workers, and publishing.

The later stages are imported where they start, so that a run with nothing to do loads no heavy library.
"""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from reportgen.config.load import Job, load_job
from reportgen.errors import InputError
from reportgen.report.assets import gather_assets
from reportgen.runs.crew import Crew
from reportgen.runs.imports import collecting_seldom
from reportgen.runs.outcome import Options, Outcome
from reportgen.runs.ownership import check_owner
from reportgen.runs.request import Request
from reportgen.runs.store import Store
from reportgen.runs.workers import FORKS, all_cores
from reportgen.sources.fetch import fetch
from reportgen.sources.fetched import Fetched

if TYPE_CHECKING:
    from reportgen.runs.draft import Draft
    from reportgen.series.build import Built

log = logging.getLogger("reportgen")
Value = TypeVar("Value")
AT_ONCE = 64
"""Configs under way together. Each holds a lock, and so an open file."""


def run(
    target: str | os.PathLike[str],
    out: str | os.PathLike[str] = "output",
    *,
    overrides: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    offline: bool = False,
    force: bool = False,
    scheduler: str | None = None,
) -> Outcome:
    """Publish the report of a config, a data file or `vecdyn:ID`.

    `overrides` are as for `--set`: `{"series.every": "month"}`. Raises `InputError` or `RunError` where the
    command line would exit with 2 or 1.
    """
    options = Options(Path(out), jobs or (all_cores() if FORKS else 1), offline, force, scheduler)
    with collecting_seldom():
        ((_, outcome),) = run_targets([os.fspath(target)], overrides or {}, options)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def run_targets(
    targets: Sequence[str], overrides: Mapping[str, Any], options: Options
) -> Iterator[tuple[str, Outcome | Exception]]:
    """Each target's outcome or error. One that fails does not stop the rest."""
    names: dict[str, str] = {}
    with Crew(options, len(targets)) as crew:
        for first in range(0, len(targets), AT_ONCE):
            drafts: dict[Draft, str] = {}
            for target in targets[first : first + AT_ONCE]:
                prepared = _attempt(partial(_prepare, target, overrides, options, crew, names))
                if isinstance(prepared, Outcome | Exception):
                    yield target, prepared
                else:
                    drafts[prepared] = target
            if drafts:
                from reportgen.runs.batch import publish_drafts

                outcomes = publish_drafts(list(drafts), crew, force=options.force)
                yield from ((target, outcomes[draft]) for draft, target in drafts.items())


def _prepare(
    target: str, overrides: Mapping[str, Any], options: Options, crew: Crew, names: dict[str, str]
) -> "Outcome | Draft":
    job = load_job(target, overrides)
    _claim_name(job, target, names)
    check_owner(job, options.out / job.name)
    assets = gather_assets(job.config.report, job.folder)
    fetched = fetch(job.config, job.folder, offline=options.offline, force=options.force)
    request = Request(job, fetched, assets, Store(options.out / job.name))
    if not options.force and request.store.folder.is_dir():
        with request.store.open():
            if manifest := request.unchanged():
                return request.outcome(manifest, changed=False)
    crew.hire(job.config)
    with crew.reading(sum(file.path.stat().st_size for file in fetched.files)):
        built = build(job, fetched)

    from reportgen.runs.draft import Draft

    return Draft(request, built.groups, built.settings)


def build(job: Job, fetched: Fetched) -> "Built":
    from reportgen.series.build import build_series
    from reportgen.table.source import open_source

    return build_series(open_source(fetched, job.config.source, job.config.series), job.config.series)


def _claim_name(job: Job, target: str, names: dict[str, str]) -> None:
    if other := names.get(job.name.casefold()):
        raise InputError(f"{other} and {target} would both write to the folder {job.name!r}. Set `name` in one.")
    names[job.name.casefold()] = target


def _attempt(step: Callable[[], Value]) -> Value | Exception:
    try:
        return step()
    except Exception as error:
        return error
