"""`reportgen init` and `reportgen check`: the pipeline's first stages, without publishing."""

import os
from collections.abc import Mapping
from datetime import datetime, timedelta
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.config.load import Job, load_job
from reportgen.config.urls import VARIABLE, is_url, with_variables
from reportgen.config.write import config_text
from reportgen.errors import InputError
from reportgen.pipeline import build, make_report
from reportgen.report.assets import Assets, gather_assets
from reportgen.report.look import Look
from reportgen.sources.fetch import fetching
from reportgen.store.delivery.courier import check_recipients
from reportgen.store.folder import disk_errors

if TYPE_CHECKING:
    from reportgen.series.build import Built
    from reportgen.series.series import Series


def write_config(
    source: str, overrides: Mapping[str, Any], path: Path | None, *, offline: bool
) -> tuple[Path, list[str]]:
    """Give the file, and the environment variables that it names in place of passwords and tokens."""
    job = load_job(source, overrides)
    path = path or Path(f"{job.name}.yaml")
    if path.exists():
        raise InputError(f"{path} exists already. Choose another file with -o, or delete it first.")
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"{path} must end in .yaml, or `reportgen run` would take it for data.")
    built = _build(job, offline)
    data = job.config.model_copy(update={"series": built.settings}).model_dump(mode="json", exclude_defaults=True)
    stale_after = _stale_after(built.groups)
    data["source"] = built.source | ({"stale_after": stale_after} if stale_after else {}) | data["source"]
    variables = _make_portable(data, job, path.parent)
    with disk_errors(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(config_text(data), "utf-8")
    return path, variables


def check_config(target: str, overrides: Mapping[str, Any], *, offline: bool) -> str:
    """Raise what a run would raise over the config or the data, or else say what series they give."""
    job = load_job(target, overrides)
    config = job.config
    assets = gather_assets(config.report, job.folder)
    if config.deliver:
        check_recipients(config.deliver)
    groups = _build(job, offline).groups
    series = max(groups, key=lambda group: group.rows.sum())
    _try_out(series, job, assets)
    counted = f"{len(groups):,} groups, the largest with " if config.series.by else ""
    span = f"from {series.date(0)} to {series.date(len(series) - 1)}"
    guesses = "".join(f"\n  guessed {choice.key}: {choice.value}" for choice in series.about.choices)
    return f"{counted}{len(series):,} periods ({series.calendar.every}) {span}.{guesses}"


def _build(job: Job, offline: bool) -> "Built":
    with fetching(job.config, job.folder, offline=offline) as fetched:
        return build(job.config, fetched)


def _try_out(series: "Series", job: Job, assets: Assets) -> None:
    """The user's own models and templates can fail only once they meet the data."""
    report = job.config.report
    own_text = report.template or report.background or report.conclusions or report.notes
    if own_text or job.config.analysis.model_dump(exclude_defaults=True):
        from reportgen.store.inputs import Recipe

        page_only = report.model_copy(update={"formats": ("html",) if own_text else ("json",)})
        make_report(Recipe(series, job.config.analysis, Look(job.config.title, page_only, assets)))


def _stale_after(groups: "tuple[Series, ...]") -> str | None:
    """For data that is still current: its usual pause and three periods, so that an off-season is no alarm."""
    import numpy as np

    from reportgen.analysis.staleness import sampled_periods, usual_pause
    from reportgen.calendars import DAYS_A_YEAR

    calendar, sampled = groups[0].calendar, sampled_periods(groups)
    if not len(sampled):
        return None
    periods = usual_pause(sampled, np.arange(sampled[0], sampled[-1] + 1), calendar.per_year) + 3
    limit = timedelta(days=ceil(periods * DAYS_A_YEAR / calendar.per_year))
    age = datetime.now() - calendar.start(sampled[-1:] + 1)[0].item()
    return f"{min(max(limit.days, 2), 9999)} days" if age <= max(limit, timedelta(days=2)) else None


def _make_portable(data: dict[str, Any], job: Job, folder: Path) -> list[str]:
    """Make paths relative to the config, and put variables in place of secrets, as configs get shared."""
    blocks = [(data["source"], ("csv", "ca_bundle")), (data.get("report", {}), ("logo", "font", "template"))]
    blocks += [(covariate, ("file",)) for covariate in data["series"].get("covariates", {}).values()]
    secrets: dict[str, str] = {}
    for block, key in ((block, key) for block, keys in blocks for key in keys if key in block):
        given = (job.folder / block[key]).absolute()
        if is_url(block[key]):
            block[key] = with_variables(block[key], secrets)
        elif not block[key].startswith("~") and given.drive == folder.absolute().drive:
            block[key] = Path(os.path.relpath(given.parent.resolve() / given.name, folder.resolve())).as_posix()
    if deliver := job.config.deliver:
        data["deliver"] = {"to": [_hidden(url, secrets) for url in deliver.to], "when": deliver.when}
    return list(secrets)


def _hidden(recipient: str, secrets: dict[str, str]) -> str:
    """A service may keep its token in any part of the URL."""
    if VARIABLE.search(recipient):
        return with_variables(recipient, secrets)
    secrets[name := f"REPORTGEN_RECIPIENT_{len(secrets) + 1}"] = recipient
    return f"${{{name}}}"
