"""Make the overview of a run with groups, from the files of the groups' reports."""

import json
from collections.abc import Callable, Sequence
from functools import partial

from reportgen.analysis.groups import rank_groups
from reportgen.config.schema import Config
from reportgen.report.assets import Assets
from reportgen.report.look import Look
from reportgen.report.overview import Card, make_card, overview_results
from reportgen.report.render import render_overview
from reportgen.report.results import Results, dump_json
from reportgen.runs import inputs
from reportgen.runs.manifest import Entry
from reportgen.runs.outcome import Files
from reportgen.runs.workers import Task


def overview_task(entries: Sequence[Entry], read: Callable[[str], bytes], config: Config, assets: Assets) -> Task:
    cards = [
        make_card(
            entry.folder,
            json.loads(read(entry.folder + "results.json")),
            inputs.load_series(read(entry.folder + inputs.SERIES)),
        )
        for entry in entries
        if not entry.error
    ]
    failed = [{"group": entry.group, "error": entry.error} for entry in entries if entry.error]
    return partial(produce_overview, cards, failed, config, assets)


def produce_overview(cards: list[Card], failed: list[Results], config: Config, assets: Assets) -> Files:
    ranking = rank_groups([card.standing for card in cards], config.analysis.alpha)
    results = overview_results(cards, ranking, failed, config.analysis.alpha)
    look = Look(config.title, config.report, assets)
    return {"results.json": dump_json(results), **render_overview(cards, results, look)}
