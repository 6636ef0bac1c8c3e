"""`reportgen init` and `reportgen check`: the pipeline's first stages, without publishing."""

import os
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.config.load import Job, load_job
from reportgen.config.report import OWN_FILES
from reportgen.config.schema import Config
from reportgen.config.urls import VARIABLE, is_url, with_variables
from reportgen.config.write import config_text
from reportgen.errors import InputError
from reportgen.pipeline import build_all, make_bulletin, make_report
from reportgen.report.assets import Assets, gather_assets
from reportgen.report.look import Look
from reportgen.sources.supply import fetching
from reportgen.store.delivery.courier import check_recipients
from reportgen.store.folder import disk_errors

if TYPE_CHECKING:
    from reportgen.series.build import Built
    from reportgen.series.measures import Measures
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
    measures = _build(job, offline)
    data = _with_guesses(job.config, measures)
    stale_after = _stale_after(tuple(series for built in measures.built.values() for series in built.groups))
    data["source"] = ({"stale_after": stale_after} if stale_after else {}) | data["source"]
    variables = _make_portable(data, job, path.parent)
    with disk_errors(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(config_text(data), "utf-8")
    return path, variables


def _with_guesses(config: Config, measures: "Measures") -> dict[str, Any]:
    """What all measures share stands once."""
    data, read = config.model_dump(mode="json", exclude_defaults=True), config.read_measures()
    found = {name: measures.built[name].settings.model_dump(mode="json", exclude_defaults=True) for name in read}
    first, *others = found.values()
    shared = {key: value for key, value in first.items() if all(other.get(key) == value for other in others)}
    data["series"] = data.get("series", {}) | shared
    for name, series in found.items():
        block = data["measures"].setdefault(name, {}) if name else data
        block["source"] = measures.built[name].source | block.get("source", {})
        if name:
            block["series"] = block.get("series", {}) | {key: series[key] for key in series if key not in shared}
            data["measures"][name] = {key: value for key, value in block.items() if value}
    if shared.get("by") and not config.series.by:
        data["report"] = {"group_reports": False} | data.get("report", {})
    return data


def check_config(target: str, overrides: Mapping[str, Any], *, offline: bool) -> str:
    """Raise what a run would raise over the config or the data, or else say what series they give."""
    job = load_job(target, overrides)
    assets = gather_assets(job.config.report, job.folder)
    delivery = [check_recipients(job.config.deliver)] if job.config.deliver else []
    measures = _build(job, offline)
    _try_out(measures, job.config, assets)
    series = [f"{name and name + ': '}{_described(built)}" for name, built in measures.built.items()]
    return "\n".join([*series, *delivery])


def _largest(built: "Built") -> "Series":
    return max(built.groups, key=lambda group: group.rows.sum())


def _described(built: "Built") -> str:
    series = _largest(built)
    counted = f"{len(built.groups):,} groups, the largest with " if built.settings.by else ""
    span = f"from {series.date(0)} to {series.date(len(series) - 1)}"
    guesses = "".join(f"\n  guessed {choice.key}: {choice.value}" for choice in series.about.choices)
    return f"{counted}{len(series):,} periods ({series.calendar.every}) {span}.{guesses}"


def _build(job: Job, offline: bool) -> "Measures":
    with fetching(job.config, job.folder, offline=offline) as supply:
        measures = build_all(job.config, supply)
        measures.check()
        return measures


def _try_out(measures: "Measures", config: Config, assets: Assets) -> None:
    """The user's own models and templates can fail only once they meet the data: here, its largest groups."""
    report, configs = config.report, config.each_measure()
    own_text = report.template or report.background or report.conclusions or report.notes
    if not (own_text or any(own.analysis.model_dump(exclude_defaults=True) for own in configs.values())):
        return
    from reportgen.store.entries import list_entries
    from reportgen.store.inputs import Edition, Recipe

    reported = config.reports_on_groups(built.settings for built in measures.built.values())
    report = report.model_copy(update={"formats": ("html",) if own_text else ("json",), "group_reports": reported})
    few = {name: replace(built, groups=(_largest(built),)) for name, built in measures.built.items()}
    look, members = Look(config.title, report, assets), []
    for entry, series in list_entries(
        replace(measures, built=few), config.model_copy(update={"report": report}), assets
    ):
        card = make_report(Recipe.of(entry, series, configs[entry.measure].analysis, look, None)).card
        members += [(series, card)] if card else []
    if members:
        make_bulletin(Edition(members, [], config, look))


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
    blocks: list[tuple[dict[str, Any], tuple[str, ...]]] = [(data.get("report", {}), OWN_FILES)]
    for own in (data, *data.get("measures", {}).values()):
        blocks.append((own.get("source", {}), ("csv", "ca_bundle")))
        blocks += [(covariate, ("file",)) for covariate in own.get("series", {}).get("covariates", {}).values()]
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
