"""The stages in order. `run_job` leads from a config to a published folder, and `make_report`, which `run`,
`analyze` and `reproduce` all call, from a series to its report.

A stage is imported where it starts, so that a run with nothing to do loads no heavy library, and a process
loads only those of its own share of the work.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.config.load import Job
from reportgen.config.schema import Config
from reportgen.config.series import SeriesConfig
from reportgen.parallel import Workers, here, in_threads, in_turn, meanwhile
from reportgen.questions import Question
from reportgen.report.assets import gather_assets
from reportgen.sources.fetched import Fetched
from reportgen.sources.supply import Supply, fetching, unquoted
from reportgen.store.fingerprint import fingerprint
from reportgen.store.folder import OutputFolder
from reportgen.store.outcome import Files, Outcome

if TYPE_CHECKING:
    from reportgen.analysis.findings.ratios import Ratios
    from reportgen.series.build import Built
    from reportgen.series.measures import Measures
    from reportgen.series.series import Series
    from reportgen.store.inputs import Edition, Product, Recipe
    from reportgen.store.reproduce import Reproduction

LARGE_SOURCE = 10_000_000
WORTH_WORKERS = 6
"""Fewer reports than this are made sooner by a process that has its libraries loaded than by new ones."""
WORTH_SHARING = 2
"""Less work than so many reports is done before a second worker has started."""


@dataclass(frozen=True)
class Options:
    out: Path
    jobs: int
    offline: bool = False
    force: bool = False
    scheduler: str | None = None
    cold: bool = False
    """Whether the process has just started and will end with the run, so that imports are most of its time."""
    batch: bool = False
    """Whether several configs share the workers."""
    asking: bool = False
    """Whether a question about the data will be put to the user."""


def run_job(job: Job, options: Options, workers: Workers) -> Outcome:
    config, folder, force = job.config, OutputFolder(options.out / job.name, job), options.force
    assets = gather_assets(config.report, job.folder)
    with fetching(config, job.folder, offline=options.offline, force=force) as supply:
        if not force and folder.path.is_dir():
            with folder.open():
                if folder.holds(fingerprint(job, supply, assets)):
                    return folder.outcome()
        make = _share_out(workers, config, options, supply.size)
        if options.cold and not options.batch and supply.size > LARGE_SOURCE:
            _import_while_reading()
        measures = build_all(config, supply, asking=options.asking)

        from reportgen.store.draft import Draft

        with folder.open():
            draft = Draft(folder, supply, assets, measures)
            made_from = meanwhile(fingerprint, job, supply, assets)
            if not force:
                if folder.latest and folder.holds(made_from.result()):  # Another run has published meanwhile.
                    return folder.outcome()
                draft.refuse_shrinkage(partial(_build_again, config, supply))
                draft.keep_unchanged()
            if draft.reports_due >= WORTH_WORKERS and options.jobs > 1:
                workers.start(options.jobs)
            at_once = workers.count if draft.reports_due >= WORTH_SHARING else 1
            draft.gather(in_threads(make, draft.recipes(), at_once), shown=not options.batch)
            if measures.is_bulletin:
                draft.add(workers.call(make_bulletin, draft.edition))
            draft.publish(made_from.result(), even_if_same=force)
            return folder.outcome()


def build_all(config: Config, supply: Supply, *, asking: bool = False) -> "Measures":
    """With someone there to ask, a measure's question stops the run. Otherwise the other measures go on."""

    def build_one(name: str, own: Config) -> "Built":
        if name in supply.failed:
            raise supply.failed[name]
        with unquoted(own):
            return build(own, supply.fetched[name])

    with in_turn:
        from reportgen.series.measures import build_measures

    measures = build_measures(config, build_one)
    supply.failed |= measures.failed
    for error in measures.failed.values():
        if asking and isinstance(error, Question):
            raise error
    return measures


def build(config: Config, fetched: Fetched) -> "Built":
    with in_turn, fetched.reading():
        from reportgen.series.interview import build_or_ask
        from reportgen.table.source import open_source

        return build_or_ask(
            config, lambda config: open_source(fetched, config.source, config.series), fetched.size
        )


def _build_again(config: Config, supply: Supply, name: str, series: SeriesConfig) -> "Built":
    return build(config.each_measure()[name].model_copy(update={"series": series}), supply.fetched[name])


def make_report(recipe: "Recipe", call: Callable[..., Files] = here) -> "Product":
    """From values alone, so that any worker can do it. `call` may render in another process."""
    from reportgen.analysis.analyse import analyse
    from reportgen.report.render import render_report

    findings = analyse(recipe.series, recipe.analysis, brief=recipe.brief)
    subject = recipe.subject(findings)
    files = call(render_report, subject, recipe.look) if recipe.look else {}
    return recipe.product(subject, files)


def make_bulletin(edition: "Edition") -> Files:
    from reportgen.analysis.groups import rank_groups
    from reportgen.report.bulletin.members import assemble
    from reportgen.report.render import render_bulletin

    alpha, configs = edition.config.analysis.alpha, edition.config.each_measure()

    def compare(measure: str, groups: "list[Series]") -> "Ratios | None":
        if (settings := configs[measure].analysis).compare is None:
            return None
        from reportgen.analysis.ratios import compare_groups

        return compare_groups(groups, settings.compare, settings.model_copy(update={"alpha": alpha}))

    whole = assemble(edition.members, partial(rank_groups, alpha=alpha), edition.failed, alpha, compare)
    return render_bulletin(whole, edition.look)


def reproduce(path: Path, jobs: int) -> "Reproduction":
    """Rebuild a past run from what it stored, and say what differs."""
    from reportgen.store.reproduce import Rebuild

    rebuild = Rebuild(path)
    config = rebuild.run.config
    with Workers() as workers:
        make = _share_out(workers, config, Options(path, jobs, cold=True))
        edition = rebuild.gather(in_threads(make, rebuild.recipes(), workers.count))
        if edition.members:
            rebuild.add(workers.call(make_bulletin, edition))
    return rebuild.compare()


def _share_out(workers: Workers, config: Config, options: Options, size: int = 0) -> "Callable[[Recipe], Product]":
    """Start the workers that can load their libraries meanwhile, and give the function that makes a report.

    Many reports go whole to the workers, as does one whose source takes long to read. For another single one, a
    worker loads the libraries that draw and typeset while this process loads those that read and fit.
    """
    formats, many = config.report.formats, options.batch or config.is_bulletin
    if options.scheduler:
        workers.join(options.scheduler)
    elif options.cold and options.jobs > 1:
        whole = bool(many or size > LARGE_SOURCE)
        ready = 1 if config.report.group_reports is False and not options.batch else 2
        workers.start(options.jobs if many else 1, partial(_warm_up, formats, analysis=whole), ready)
        if not whole:
            return partial(make_report, call=workers.call)
    return partial(workers.call, make_report)


def _import_while_reading() -> None:
    """pyarrow leaves Python free as it reads. Only a process with no other run in it may import in a thread."""
    import_module("reportgen.series.interview")  # With pandas, which two threads must not both begin to import.
    meanwhile(list, map(import_module, ["scipy.special", "reportgen.store.draft"]))


def _warm_up(formats: Sequence[str], *, analysis: bool) -> None:
    if analysis:
        import_module("reportgen.store.inputs")
        import_module("reportgen.analysis.analyse").find_libraries()
    import_module("reportgen.report.render").prepare_rendering(formats)
