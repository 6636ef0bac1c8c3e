"""How often the interval of two groups' ratio holds the true one, on simulated traps.

    python benchmarks/ratio_coverage.py [--runs 400]

Catches are negative binomial with a season, a level for each site (log SD as given) and week-to-week swings that
last. Beside it stands a quasi-Poisson interval, which takes every collection for a replicate.
"""

import argparse
from dataclasses import replace

import numpy as np

from reportgen.analysis.ratios import compare_groups
from reportgen.calendars import Calendar
from reportgen.config.analysis import AnalysisConfig
from reportgen.series.measure import Measure
from reportgen.series.record import About
from reportgen.series.series import Breakdown, Fieldwork, Series, SiteCatches

WEEKS, TRUTH, CATCH = 40, 2.0, Measure("amount", "", "sum", "collection")
CASES = {
    "own sites, 3 and 3": {"sites": (3, 3)},
    "own sites, 6 and 6": {"sites": (6, 6)},
    "own sites, 4 and 20": {"sites": (4, 20)},
    "own sites, 20 and 20": {"sites": (20, 20)},
    "own sites, 6 and 6, log SD 1.2": {"sites": (6, 6), "spread": 1.2},
    "own sites, 6 and 6, one sampled late": {"sites": (6, 6), "late": True},
    "own sites, 6 and 6, rare": {"sites": (6, 6), "mean": 0.05},
    "paired, 4": {"sites": (4, 4), "paired": True},
    "paired, 12": {"sites": (12, 12), "paired": True},
    "one site each": {"sites": (1, 1), "spread": 0},
}


def group(name: str, sites: list[str], catch: np.ndarray, visited: np.ndarray) -> Series:
    part, period = np.nonzero(visited)
    cells = Breakdown("site", tuple(sites), period, part, catch[visited] * 1.0, np.ones(len(part)))
    total, effort, unused = (catch * visited).sum(0) * 1.0, visited.sum(0) * 1.0, [np.empty(0)] * 7
    value = total / np.where(effort > 0, effort, np.nan)
    about = About("catch", group=(("group", name),))
    series = Series(Calendar("week"), 2600, value, 1 * (effort == 0), effort, about, CATCH, effort, total)
    by_site = SiteCatches(cells, *unused) if len(sites) > 1 else None
    return replace(series, fieldwork=Fieldwork(CATCH, 0, 0, "", "", total, len(sites), {}, {}, by_site, ()))


def simulate(random, sites, spread=0.7, mean=10.0, paired=False, late=False):
    def lognormal(sd, size):
        return np.exp(random.normal(-(sd**2) / 2, sd, size))

    season, shared, groups = np.exp(-1.5 * np.cos(2 * np.pi * np.arange(WEEKS) / WEEKS)), None, []
    for name, count, ratio in zip("AB", sites, (1, TRUTH), strict=True):
        shared = lognormal(spread, (count, 1)) if shared is None or not paired else shared
        level = shared * lognormal(0.5, (count, 1)) if paired else shared
        swings = lognormal(0.4, (count, WEEKS // 4)).repeat(4, axis=1)
        catch = random.negative_binomial(2, 2 / (2 + mean * ratio * level * season * swings))
        visited = groups[0][3] if paired and groups else random.random(catch.shape) < 0.85
        visited = visited & (np.arange(WEEKS) >= 25 * (late and name == "B"))
        groups.append((name, [f"{'' if paired else name}{n}" for n in range(count)], catch, visited))
    return [group(*one) for one in groups]


def quasi_poisson_holds(groups: list[Series], estimate: float) -> bool:
    """With a level for each week, and the dispersion from Pearson's statistic."""
    cells = [one.fieldwork.sites.cells if one.fieldwork.sites else None for one in groups]
    if None in cells:
        return False
    efforts = groups[0].effort, estimate * groups[1].effort
    rate = (groups[0].total + groups[1].total) / np.maximum(sum(efforts), 1e-9)
    fitted = np.r_[rate[cells[0].period], estimate * rate[cells[1].period]]
    pearson = (np.r_[cells[0].total, cells[1].total] - fitted) ** 2 / np.maximum(fitted, 1e-9)
    information = np.sum(rate * efforts[0] * efforts[1] / np.maximum(sum(efforts), 1e-9))
    return abs(np.log(estimate / TRUTH)) < 1.96 * np.sqrt(pearson.sum() / (len(fitted) - WEEKS - 1) / information)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    runs, random = parser.parse_args().runs, np.random.default_rng(0)
    for name, case in CASES.items():
        held = []
        for _ in range(runs):
            groups = simulate(random, **case)
            ratio = compare_groups(groups, "A", AnalysisConfig()).groups[1]
            if getattr(ratio, "low", None):
                held.append((ratio.low <= TRUTH <= ratio.high, quasi_poisson_holds(groups, ratio.estimate)))
        ours, theirs = np.mean(held, axis=0)
        print(f"{name:40} {ours:.1%} of {len(held)}" + f"; quasi-Poisson {theirs:.0%}" * bool(theirs))


if __name__ == "__main__":
    main()
