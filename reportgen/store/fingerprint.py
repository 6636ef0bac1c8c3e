"""Tell whether anything has changed since the last run, before any heavy import."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path, PurePath
from typing import Any

from reportgen.config.load import Job
from reportgen.config.report import OWN_FILES
from reportgen.config.schema import Config
from reportgen.config.series import SeriesConfig
from reportgen.config.urls import is_url, shown, without_passwords
from reportgen.report.assets import Assets, asset_name
from reportgen.sources.fetched import Fetched, LocalFile, Origin
from reportgen.sources.supply import Supply
from reportgen.store.manifest import digest_of, digests, versions


def fingerprint(job: Job, supply: Supply, assets: Assets) -> str:
    """A digest of all that a run is made from."""
    config = portable_config(job, supply, {}).model_dump(mode="json")
    origins = {name: undated(fetched.origin) for name, fetched in supply.fetched.items()}
    return digest_of(
        config, job.config.report.group_reports, source_digests(job, supply), origins, digests(assets), versions()
    )


def source_digests(job: Job, supply: Supply) -> dict[str, str]:
    """A covariate's or a measure's files carry its name, since two may have the same name of their own."""
    found, configs = dict[str, str](), job.config.each_measure()
    for measure, fetched in supply.fetched.items():
        own = measure and f" (measure {measure})"
        found |= {file.name + own: file.sha256 for file in fetched.files} | {
            f"{file.name} (covariate {name}){own}": file.sha256
            for name, one in configs[measure].series.covariates.items()
            for file in fetched.covariate_files.get(one.file or "", ())
        }
    return found


def place_digest(job: Job) -> str:
    return digest_of(*(without_passwords(own.source.csv or "") for own in job.config.each_measure().values()))


def portable_config(job: Job, supply: Supply, found: Mapping[str, SeriesConfig]) -> Config:
    """The config as a run keeps it: with no path of this machine, and no password or token from a URL.

    `found` holds the measures' settings with their guesses.
    """
    config, files = job.config, {key: getattr(job.config.report, key) for key in OWN_FILES}
    blocks = {
        name: _portable_blocks(own, supply.fetched.get(name), found.get(name, own.series))
        for name, own in config.each_measure().items()
    }
    report: dict[str, Any] = {key: PurePath(asset_name(key, path)).name for key, path in files.items() if path}
    report["group_reports"] = config.reports_on_groups(found.values())
    update = blocks.get("") or _portable_blocks(config, None, config.series)
    measures = {name: own.model_copy(update=blocks[name]) for name, own in config.measures.items()}
    return config.model_copy(
        update=update | {"name": job.name, "measures": measures, "report": config.report.model_copy(update=report)}
    )


def _portable_blocks(config: Config, fetched: Fetched | None, series: SeriesConfig) -> dict[str, Any]:
    def named(place: str, files: Sequence[LocalFile]) -> str:
        return ", ".join(file.name for file in files) or (shown(place) if is_url(place) else PurePath(place).name)

    place, others = config.source.csv, fetched.covariate_files if fetched else {}
    source = {"csv": place and named(place, fetched.files if fetched else ()), "ca_bundle": None}
    covariates = {
        name: one.model_copy(update={"file": one.file and named(one.file, others.get(one.file, ()))})
        for name, one in series.covariates.items()
    }
    return {
        "source": config.source.model_copy(update=dict(config.source) | source),
        "series": series.model_copy(update=dict(series) | {"covariates": covariates}),
        "analysis": config.analysis.model_copy(update=dict(config.analysis)),
    }


def without_folders(message: str, job: Job) -> str:
    """An error as a run keeps it, and as its bulletin shows it."""
    for place in (place for own in job.config.each_measure().values() for place in own.places):
        folder = (job.folder / Path(place).expanduser()).parent
        message = message.replace(str(folder), "…") if folder.is_absolute() and folder.name else message
    return message


def undated(origin: Origin) -> dict[str, Any]:
    """Downloading the same rows on another day changes nothing."""
    return asdict(origin) | {
        "retrieved": None,
        "credits": [asdict(credit) | {"retrieved": None} for credit in origin.credits],
    }
