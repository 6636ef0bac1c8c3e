"""The command line: parse, call and print. Each command imports what it needs, which keeps `--help` quick."""

import logging
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reportgen.config.urls import shown_target, shown_within
from reportgen.errors import ReportgenError
from reportgen.parallel import all_cores, attempt, end_abruptly, own_process
from reportgen.version import VERSION

if TYPE_CHECKING:
    from reportgen.store.outcome import Outcome

log = logging.getLogger("reportgen")
MOST_LINES = 20
SEVERITY = (0, 3, 2, 1)

set_option = click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="Override a key, such as series.every=month."
)
offline_option = click.option("--offline", is_flag=True, help="Use cached downloads, and send nothing.")
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 256), metavar="N", help="Processes. Default: all cores."
)


class Printer(logging.Handler):
    """Progress goes to standard output and problems to standard error, in colour only on a terminal."""

    def emit(self, record: logging.LogRecord) -> None:
        problem = record.levelno >= logging.WARNING
        colour = ("red" if record.levelno >= logging.ERROR else "yellow") if problem else None
        # A closed pipe or a full log must not stop a report.
        with suppress(OSError):
            click.secho(self.format(record), err=problem, fg=colour)


class Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        """Click quotes an argument that it did not expect, which may be a URL."""
        try:
            return super().invoke(context)
        except click.UsageError as error:
            raise click.UsageError(shown_within(error.format_message()), error.ctx) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(VERSION, prog_name="reportgen")
def commands() -> None:
    """Turn a dated table into a time-series report.

    \b
    Exit codes:
      0  published, or nothing had changed
      1  the run failed; the last good report is untouched
      2  the config or the data needs fixing, or the data has shrunk
      3  published, but the data is stale, or some groups or a delivery failed
    """
    log.handlers = [Printer()]
    log.setLevel(logging.INFO)


@commands.command()
@click.argument("targets", nargs=-1, required=True, metavar="TARGET...")
@click.option("--out", default="output", type=Path, metavar="DIR", show_default=True, help="Where reports go.")
@click.option(
    "--format",
    "formats",
    metavar="html,pdf",
    help="Any of html, pdf, docx and figures; json for the data files alone.",
)
@set_option
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run the reports on this Dask cluster.")
@offline_option
@click.option(
    "--force", is_flag=True, help="Download and publish, even if nothing has changed or data has shrunk."
)
@click.option("--quiet", is_flag=True, help="Print only problems.")
def run(
    targets: Sequence[str],
    out: Path,
    formats: str | None,
    settings: Sequence[str],
    jobs: int | None,
    scheduler: str | None,
    offline: bool,
    force: bool,
    quiet: bool,
) -> None:
    """Write the report of each config, data file, URL or vecdyn:ID[,ID...]."""
    from reportgen.config.load import parse_overrides
    from reportgen.pipeline import Options
    from reportgen.prompt import asking, on_a_terminal
    from reportgen.targets import run_one, run_targets

    log.setLevel(logging.WARNING if quiet else logging.INFO)
    with _exit_on_error():
        overrides = parse_overrides(settings) | ({"report.formats": formats} if formats else {})
    alone = len(targets) == 1
    ask = alone and on_a_terminal()
    options = Options(out, jobs or all_cores(), offline, force, scheduler, cold=True, batch=not alone, asking=ask)
    if ask:
        outcomes = iter([attempt(asking, lambda answered: run_one(targets[0], answered, options), overrides)])
    else:
        outcomes = run_targets(targets, overrides, options)
    codes = [
        _report_error(outcome, None if alone else target)
        if isinstance(outcome, Exception)
        else _report(outcome, target, alone)
        for target, outcome in zip(map(shown_target, targets), outcomes, strict=True)
    ]
    sys.exit(max(codes, key=SEVERITY.index))


@commands.command()
@click.argument("source")
@click.option("-o", "--output", "path", type=Path, metavar="CONFIG", help="Default: the source's name with .yaml.")
@set_option
@offline_option
def init(source: str, path: Path | None, settings: Sequence[str], offline: bool) -> None:
    """Write a commented config for a data file, URL or vecdyn:ID, with every guess made explicit."""
    from reportgen.config.load import parse_overrides
    from reportgen.preparation import write_config
    from reportgen.prompt import asking

    with _exit_on_error():
        write = partial(write_config, source, path=path, offline=offline)
        written, variables = asking(write, parse_overrides(settings))
    if variables:
        log.warning(
            "The config names environment variables in place of the URL's secrets. Set them wherever it runs: %s",
            ", ".join(variables),
        )
    log.info("Wrote %s. Read it over, then: reportgen run %s", written, written)


@commands.command()
@click.argument("targets", nargs=-1, required=True, metavar="CONFIG...")
@set_option
@offline_option
def check(targets: Sequence[str], settings: Sequence[str], offline: bool) -> None:
    """Validate each config against its data. No report is written."""
    from reportgen.config.load import parse_overrides
    from reportgen.preparation import check_config

    codes = [0]
    for target, name in zip(targets, map(shown_target, targets), strict=True):
        try:
            log.info("%s is valid: %s", name, check_config(target, parse_overrides(settings), offline=offline))
        except ReportgenError as error:
            codes.append(_report_error(error, name if len(targets) > 1 else None))
    sys.exit(max(codes, key=SEVERITY.index))


@commands.command()
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
@click.option("--ca-bundle", type=Path, metavar="FILE", help="Further certificates to trust.")
def search(words: Sequence[str], ca_bundle: Path | None) -> None:
    """List the VecDyn datasets that match all the words."""
    from reportgen.sources.vecdyn import catalogue

    with _exit_on_error():
        datasets = catalogue.search(" ".join(words), ca_bundle)
    for dataset in datasets:
        years, species = sorted(dataset.years), dataset.species
        facts = {
            "years": "–".join(dict.fromkeys(years[:1] + years[-1:])),
            "species": ", ".join(species) if len(species) <= 2 else f"{len(species)} species",
            "rows": dataset.rows is not None and f"{dataset.rows:,} rows",
            "licence": dataset.credit.licence,
        }
        click.echo(f"{dataset.id:>5}  {dataset.credit.title}")
        click.echo("       " + " · ".join(fact or f"{name} not stated" for name, fact in facts.items()))
    if ids := [str(dataset.id) for dataset in datasets if dataset.rows != 0]:
        click.echo(f"\nFor a report, name some of them: reportgen run vecdyn:{','.join(ids[:2])}")


@commands.command()
@click.argument("folder", type=Path)
@jobs_option
def reproduce(folder: Path, jobs: int | None) -> None:
    """Rebuild a past run offline and compare it. Exits with 1 if it differs."""
    from reportgen import pipeline

    with _exit_on_error():
        found = pipeline.reproduce(folder, jobs or all_cores())
    if found.identical:
        log.info("The rebuild is identical: all %d files have the same bytes.", found.files)
        return
    _print_list("These files were changed or removed after the run", found.altered)
    if found.differing:
        if not found.same_program:
            click.echo("Another version of reportgen made this run. Only that one can give the same bytes.")
        _print_list("The rebuild differs in these files", found.differing)
        _print_list("These numbers differ", found.numbers)
        if found.roundings:
            click.echo(f"Numbers that differ only beyond their ninth digit: {found.roundings:,}.")
        elif not found.numbers:
            click.echo("Every number that both results.json hold is the same.")
        _print_list("These keys are in only one results.json", found.keys)
        _print_list(
            "These versions differ",
            found.versions,
            "The Python libraries are the same; Pango or fonts may not be.",
        )
    sys.exit(1)


@commands.command()
def schema() -> None:
    """Print the config's JSON Schema, for editors."""
    from reportgen.config.reference import schema_text

    click.echo(schema_text(), nl=False)


def _report(outcome: "Outcome", target: str, in_full: bool) -> int:
    if outcome.restored and not outcome.changed:
        names = ", ".join(outcome.restored[:MOST_LINES]) + ", …" * (len(outcome.restored) > MOST_LINES)
        log.info("%s: repaired %s, where these files were missing or edited: %s", target, outcome.folder, names)
    elif not outcome.changed:
        log.info("%s: nothing has changed since the last run. The report is in %s", target, outcome.folder)
    else:
        if in_full:
            log.info("%s", outcome.paths["summary.txt"].read_text("utf-8"))
            if choices := outcome.results.get("data", {}).get("choices"):
                log.info("Chosen from the data: %s", "; ".join(f"{one['key']}={one['value']}" for one in choices))
        written = [path for name, path in outcome.paths.items() if name.startswith("report.")]
        written += filter(Path.is_dir, [outcome.folder / "figures"])
        log.info("Wrote %s", " and ".join(map(str, written or [outcome.paths["results.json"]])))
    if outcome.sent:
        log.info("Sent to %s.", ", ".join(outcome.sent))
    for reason in outcome.attention:
        log.warning("Attention: %s: %s", target, reason)
    return outcome.exit_code


def _print_list(heading: str, lines: Sequence[str], if_empty: str | None = None) -> None:
    more = [f"and {len(lines) - MOST_LINES:,} more"] if len(lines) > MOST_LINES else []
    if lines or if_empty:
        click.echo("\n  ".join([f"{heading}:", *lines[:MOST_LINES], *more]) if lines else if_empty)


def _report_error(error: Exception, target: str | None = None) -> int:
    if isinstance(error, ReportgenError):
        log.error("Error: %s%s", f"{target}: " if target and not str(error).startswith(target) else "", error)
        return error.exit_code
    log.error("This is a bug in reportgen.\n%s", shown_within("".join(traceback.format_exception(error))))
    return 1


@contextmanager
def _exit_on_error() -> Iterator[None]:
    try:
        yield
    except ReportgenError as error:
        sys.exit(_report_error(error))


def main() -> None:
    """The process is ours, so it is set up for a short life."""
    own_process()
    streams: list[Any] = [stream for stream in (sys.stdout, sys.stderr) if stream]
    for stream in streams:
        stream.reconfigure(errors="replace", line_buffering=True)
    code = 1
    end_abruptly(lambda: code)
    try:
        commands(prog_name="reportgen")
    except SystemExit as stop:
        code = int(stop.code or 0)
        raise
