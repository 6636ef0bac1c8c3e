"""Tell whether anything has changed since the last run, before any heavy import."""

from dataclasses import asdict
from pathlib import PurePath
from typing import Any

from reportgen.config.load import Job
from reportgen.config.schema import Config
from reportgen.config.series import SeriesConfig
from reportgen.config.urls import without_passwords
from reportgen.report.assets import Assets, asset_name
from reportgen.sources.fetched import Fetched, Origin
from reportgen.store.manifest import digest_of, digests, versions


def fingerprint(job: Job, fetched: Fetched, assets: Assets) -> str:
    """A digest of all that a run is made from."""
    config = portable_config(job, fetched, job.config.series).model_dump(mode="json")
    return digest_of(config, source_digests(job, fetched), undated(fetched.origin), digests(assets), versions())


def source_digests(job: Job, fetched: Fetched) -> dict[str, str]:
    """A covariate's files carry its name, since two may have the same name of their own."""
    covariates = {name: one.file for name, one in job.config.series.covariates.items() if one.file}
    return {file.name: file.sha256 for file in fetched.files} | {
        f"{file.name} (covariate {name})": file.sha256
        for name, place in covariates.items()
        for file in fetched.covariate_files[place]
    }


def place_digest(job: Job) -> str:
    return digest_of(without_passwords(job.config.source.csv or ""))


def portable_config(job: Job, fetched: Fetched, series: SeriesConfig) -> Config:
    """The config as a run keeps it: with no path of this machine, and no password or token from a URL."""
    config = job.config
    source = {"csv": ", ".join(fetched.origin.names)} if config.source.csv else {}
    files = {key: getattr(config.report, key) for key in ("logo", "font", "template")}
    shown = {place: ", ".join(file.name for file in found) for place, found in fetched.covariate_files.items()}
    covariates = {
        name: covariate.model_copy(update={"file": covariate.file and shown[covariate.file]})
        for name, covariate in series.covariates.items()
    }
    blocks = {
        "source": config.source.model_copy(update=source | {"ca_bundle": None}),
        "series": series.model_copy(update={"covariates": covariates}),
        "report": config.report.model_copy(
            update={key: PurePath(asset_name(key, path)).name for key, path in files.items() if path}
        ),
    }
    return config.model_copy(update={"name": job.name, **blocks})


def undated(origin: Origin) -> dict[str, Any]:
    """Downloading the same rows on another day changes nothing."""
    return asdict(origin) | {
        "retrieved": None,
        "credits": [asdict(credit) | {"retrieved": None} for credit in origin.credits],
    }
