"""What the user names, to be run: each target is loaded, published and then sent."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.config.load import Job, load_job
from reportgen.config.urls import shown_target
from reportgen.errors import InputError
from reportgen.parallel import Workers, all_cores, attempt, here, in_threads
from reportgen.pipeline import Options, run_job
from reportgen.store.delivery.courier import delivering
from reportgen.store.outcome import Outcome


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
    options = Options(Path(out), jobs or all_cores(), offline, force, scheduler)
    return run_one(os.fspath(target), overrides or {}, options)


def run_one(target: str, overrides: Mapping[str, Any], options: Options) -> Outcome:
    job = _load(target, overrides, options)
    with Workers() as workers:
        return _delivered(job, options, partial(run_job, job, options, workers))


def run_targets(
    targets: Sequence[str], overrides: Mapping[str, Any], options: Options
) -> Iterator[Outcome | Exception]:
    """Each target's outcome or error, in order. One that fails does not stop the rest."""
    names: dict[str, str] = {}

    def load(target: str) -> Job:
        job, target = _load(target, overrides, options), shown_target(target)
        if other := names.get(job.name.casefold()):
            raise InputError(
                f"{other} and {target} would both write to the folder {job.name!r}. Set `name` in one."
            )
        names[job.name.casefold()] = target
        return job

    def run_loaded(job: Job | Exception) -> Outcome | Exception:
        if isinstance(job, Exception):
            return job
        return _delivered(job, options, partial(run_job, job, options, workers))

    jobs = [attempt(load, target) for target in targets]
    with Workers() as workers:
        # The next configs are read while the workers are busy.
        yield from in_threads(run_loaded, jobs, min(len(jobs), 2 * options.jobs - 1))


def _load(target: str, overrides: Mapping[str, Any], options: Options) -> Job:
    """A config that is not valid is a failed run too, of which its recipients may have to be told."""
    job = attempt(here, load_job, target, overrides)
    if isinstance(job, Job):
        return job

    def fail() -> Outcome:
        raise job

    if isinstance(rest := attempt(here, partial(load_job, only_delivery=True), target, overrides), Job):
        _delivered(rest, options, fail)
    raise job


def _delivered(job: Job, options: Options, publish: Callable[[], Outcome]) -> Outcome:
    return delivering(job, options.out / job.name, publish, offline=options.offline, asking=options.asking)
