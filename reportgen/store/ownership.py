"""Which config an output folder belongs to, so that two with the same name do not overwrite each other.

The record lies beside the runs and not in them, as it holds a path of this machine.
"""

import json
import os
from contextlib import suppress
from pathlib import Path

from reportgen.config.load import Job
from reportgen.config.urls import expanded, is_url, without_passwords
from reportgen.errors import InputError
from reportgen.store.manifest import digest_of

OWNER = ".owner"


def check_owner(job: Job, folder: Path) -> None:
    try:
        owner = json.loads((folder / OWNER).read_bytes())
    except (OSError, ValueError):
        return
    claimant = _identity(job, folder)
    if owner["config"] is None:
        # A config written by `init` takes over from runs on its bare data file.
        # Beside format 1, a URL was recorded whole.
        if owner["source"] in (claimant["source"], digest_of(job.config.source.csv, job.config.source.vecdyn)):
            return
    elif owner["config"] == claimant["config"] or _was_moved(owner, claimant, folder):
        return
    holder = os.path.normpath(folder / owner["config"]) if owner["config"] else "another data file"
    raise InputError(
        f"{folder} holds the reports of {holder}. Give this one its own name (`name:` in a config, or "
        f"--set name=...), or delete {folder / OWNER} to hand the folder over."
    )


def record_owner(job: Job, folder: Path) -> None:
    record = json.dumps(_identity(job, folder)).encode()
    with suppress(FileNotFoundError):
        if (folder / OWNER).read_bytes() == record:
            return
    (folder / OWNER).write_bytes(record)


def _was_moved(owner: dict[str, str], claimant: dict[str, str | None], folder: Path) -> bool:
    return not (folder / owner["config"]).exists() and owner["written"] == claimant["written"]


def _identity(job: Job, folder: Path) -> dict[str, str | None]:
    source = job.config.source
    local = source.csv and not is_url(source.csv)
    csv = source.csv if local or not source.csv else without_passwords(expanded(source.csv))
    return {
        "config": _seen_from(folder, job.path) if job.path else None,
        "source": digest_of(_seen_from(folder, job.folder / str(source.csv)) if local else csv, source.vecdyn),
        "written": digest_of(csv, source.vecdyn, job.config.series.where),
    }


def _seen_from(folder: Path, path: Path) -> str:
    """Relative where it can be, so that a project can be moved whole."""
    same_drive = path.resolve().drive == folder.resolve().drive
    return os.path.relpath(path.resolve(), folder.resolve()) if same_drive else str(path.resolve())
