"""Each recipe's command, taken from its page, gives the quoted words and the number that pandas gives."""

import json
import re
import shlex

import pandas as pd
import pytest

from tests.support import ROOT

RECIPES = dict(re.findall(r"(?ms)^## (.*?)\n(.*?)(?=^## |\Z)", (ROOT / "docs/recipes.md").read_text("utf-8")))


def wide(table, folder):
    return table.iloc[:, -1].sum()


def running_totals(table, folder):
    return table.groupby("date").confirmed.sum().diff().iloc[-1]


def line_list(table, folder):
    return len(table.query("status == 'confirmed' and onset >= '2024-06-24'"))


def meter(table, folder):
    return table.reading.diff().iloc[-1]


def traps(table, folder):
    return table[table.date >= "2025-08-03"].groupby(["date", "trap"]).females.sum().mean()


def intervention(table, folder):
    """Its interval holds the plain difference between the twelve months after and before."""
    years = table.infections.groupby((table.index - table.month.searchsorted("2023-03")) // 12).mean()
    change = json.loads((folder / "results.json").read_bytes())["events"]["campaign"]["change"]
    assert change["low"] < years[0] - years[-1] < change["high"] < 0
    return table.infections.iloc[-1]


LATEST = {
    "A wide table": wide,
    "Running totals": running_totals,
    "A line list": line_list,
    "A meter": meter,
    "Traps with pools": traps,
    "Did the intervention work?": intervention,
}


@pytest.mark.parametrize("title", RECIPES)
def test_a_recipe_does_what_its_page_says(title, cli, tmp_path):
    _, verb, target, *options = shlex.split(re.search(r"```sh\n(.*)\n", RECIPES[title])[1])
    result = cli(verb, ROOT / target, *options, "--format", "json")
    assert result.exit_code == 0 and re.search(r"(?m)^> (.*)", RECIPES[title])[1] in result.output

    source = ROOT / ("configs/data/district_traps.csv" if target.endswith(".yaml") else target)
    shown = re.search(r"```csv\n(.*)\n(.*)", RECIPES[title]).groups()
    assert all(map(str.startswith, source.read_text().splitlines(), (line.rstrip("…") for line in shown)))

    (folder,) = (tmp_path / "output").iterdir()
    series = pd.read_csv(next(folder.glob("*series.csv")))
    if "measure" in series:
        # The first measure's total, whose group is blank.
        series = series[(series.measure == series.measure[0]) & series.iloc[:, 1].isna()]
    assert series.value.iloc[-1] == pytest.approx(LATEST[title](pd.read_csv(source), folder))
