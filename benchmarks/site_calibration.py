"""On simulated traps in which nothing changes: how often a site's interval holds its mean, and a species is said
to have changed.

    python benchmarks/site_calibration.py [--runs 60]
"""

import argparse

import numpy as np
import pandas as pd

from reportgen.analysis.sites import describe_sites
from reportgen.analysis.species import describe_species
from reportgen.analysis.study import study_of
from reportgen.config.analysis import AnalysisConfig
from reportgen.config.series import SeriesConfig
from reportgen.series.build import build_series
from reportgen.table.source import frame_source

MONTHS, SITES, SPECIES = 72, 12, 6
SETTINGS = SeriesConfig(date="date", value="catch", site=("site",), species=("species",), per="collection")


def simulate(random: np.random.Generator) -> pd.DataFrame:
    """Negative binomial, with a season and good and bad years for each species. Sites get 5 to 72 visits."""
    month, site, species = np.indices((MONTHS, SITES, SPECIES)).reshape(3, -1)
    mean = 20 / (1 + species) * np.exp(-1.5 * np.cos(2 * np.pi * (month - species / 2) / 12))
    mean *= (
        random.lognormal(0, 0.7, SITES)[site]
        * random.lognormal(0, 0.3, (MONTHS // 12, SPECIES))[month // 12, species]
    )
    visits = np.geomspace(5, MONTHS, SITES).round()
    visited = random.permuted(np.arange(MONTHS) < visits[:, None], axis=1)
    dates = pd.date_range("2015-01-01", periods=MONTHS, freq="MS").strftime("%Y-%m-%d")
    frame = pd.DataFrame({"date": dates[month], "site": np.char.add("site ", site.astype(str)), "mean": mean})
    frame["species"], frame["catch"] = (
        np.char.add("kind ", species.astype(str)),
        random.negative_binomial(1, 1 / (1 + mean)),
    )
    return frame.assign(visited=visited[site, month])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=60)
    random, held, changed = np.random.default_rng(0), [], []
    for _ in range(parser.parse_args().runs):
        frame = simulate(random)
        truth, rows = (
            frame.groupby("site")["mean"].sum() / MONTHS,
            frame[frame.visited][["date", "site", "species", "catch"]],
        )
        (series,) = build_series(frame_source(rows, SETTINGS), SETTINGS).groups
        held += [
            (one.collections, one.low <= truth[one.name] <= (one.high or np.inf)) for one in describe_sites(series)
        ]
        trends = [one.own.trend for one in describe_species(study_of(series, AnalysisConfig())) if one.own]
        changed.append(
            [
                any(one.verdict != "no clear trend" for one in trends),
                any(one.course != "no clear change" for one in trends),
            ]
        )
    visits, inside = np.array(held).T
    print(
        f"Intervals that hold the mean: {inside[visits < 15].mean():.1%} under 15 visits, "
        f"else {inside[visits >= 15].mean():.1%}"
    )
    print("Reports in which any species has a trend: {:.0%}; a course: {:.0%}".format(*np.mean(changed, axis=0)))


if __name__ == "__main__":
    main()
