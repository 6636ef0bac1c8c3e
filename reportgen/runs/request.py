"""A job with its data fetched: enough to tell whether anything has changed, before any heavy import."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any

from reportgen.config.load import Job
from reportgen.config.schema import Config
from reportgen.config.series import SeriesConfig
from reportgen.report.assets import Assets, asset_name
from reportgen.runs.attention import find_attention
from reportgen.runs.manifest import MANIFEST, Manifest, digest_of, digests, versions
from reportgen.runs.outcome import Outcome
from reportgen.runs.store import Store
from reportgen.sources.fetched import Fetched, Origin

MEANING = {"value", "where", "sampled", "start", "by", "every", "aggregate", "per", "gaps", "duplicates"}
"""The `series` keys whose change makes two runs' values incomparable."""


@dataclass(frozen=True)
class Request:
    job: Job
    fetched: Fetched
    assets: Assets
    store: Store

    @cached_property
    def sources(self) -> dict[str, str]:
        others = [file for files in self.fetched.covariate_files.values() for file in files]
        return {file.name: file.sha256 for file in (*self.fetched.files, *others)}

    @cached_property
    def fingerprint(self) -> str:
        config = self.portable_config(self.job.config.series).model_dump(mode="json")
        reading = self.job.config.source.model_dump(include={"sheet", "delimiter", "encoding"})
        hashes = [file.sha256 for file in self.fetched.files]
        origin = undated(self.fetched.origin)
        return digest_of(config, reading, hashes, self.sources, origin, digests(self.assets), versions())

    def portable_config(self, series: SeriesConfig) -> Config:
        """The config as a run keeps it: with no path of this machine, and no password or token from a URL."""
        config = self.job.config
        source = {"csv": ", ".join(self.fetched.origin.names)} if config.source.csv else {}
        files = {key: getattr(config.report, key) for key in ("logo", "font", "template")}
        covariates = {
            name: covariate.model_copy(update={"file": self._shown(covariate.file)})
            for name, covariate in series.covariates.items()
        }
        blocks = {
            "source": config.source.model_copy(update=source | {"ca_bundle": None}),
            "series": series.model_copy(update={"covariates": covariates}),
            "report": config.report.model_copy(
                update={key: PurePath(asset_name(key, path)).name for key, path in files.items() if path}
            ),
        }
        return config.model_copy(update={"name": self.job.name, **blocks})

    def unchanged(self) -> Manifest | None:
        """The latest run, if it was made from just this and is whole. The store must be open."""
        latest = self.store.latest
        current = latest and self.store.whole and latest.fingerprint == self.fingerprint
        return latest if latest and current and not any(entry.error for entry in latest.reports) else None

    def outcome(self, manifest: Manifest, *, changed: bool) -> Outcome:
        folder = self.store.folder
        paths = {name: folder / name for name in (*manifest.files, MANIFEST) if "/" not in name}
        return Outcome(folder, paths, changed, find_attention(manifest, self.job.config.source.stale_after))

    def _shown(self, covariate_file: str | None) -> str | None:
        return covariate_file and ", ".join(file.name for file in self.fetched.covariate_files[covariate_file])


def meaning(series: SeriesConfig) -> str:
    return digest_of(series.model_dump(mode="json", include=MEANING))


def undated(origin: Origin) -> dict[str, Any]:
    """Downloading the same rows on another day changes nothing."""
    return asdict(origin) | {
        "retrieved": None,
        "credits": [asdict(credit) | {"retrieved": None} for credit in origin.credits],
    }
