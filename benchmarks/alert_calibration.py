"""False alarms and outbreaks found by "far above usual", beside R's farringtonFlexible, on simulated counts.

    python benchmarks/alert_calibration.py [SERIES_A_CELL] [--without-r]

Each series has seven years. Both methods set their limits for periods of the last one from earlier data only, so
each limit is tried on many fresh counts: quiet ones, and ones with an outbreak added. Farrington's level is then
set, in each cell, to give the same share of false alarms as ours. Cells with good and bad years are the
noisiest, and get four times the series. With --without-r, Farrington's column is "nan%".
"""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import reportgen

YEARS = 7
DRAWS = 200
OUTBREAKS = (2, 3, 5)
"""Extra cases, in standard deviations of the quiet count."""

MOST_FALSE = 0.05
SPARSE = ((0.3, 0.1), (3, 0.1), (3, 0.3), (10, 0.05))
"""Means and sizes."""
ONLY_THE_LATEST = {"horizon": 0, "models": {"mean": {}}}
"""Forecasts and models take most of the time, and have no part in the status."""


@dataclass(frozen=True)
class Cell:
    slots: int
    mean: float
    size: float
    """Of the negative binomial: the variance is mean + mean² / size."""
    years: float
    """The standard deviation of the log of each year's level."""

    @property
    def tested(self):
        return np.arange(1, 52, 4) if self.slots == 52 else np.arange(12)


CELLS = [
    Cell(slots, mean, size, years)
    for slots, (mean, size), years in product((52, 12), ((2, 5), (100, 2), (100, 20)), (0, 0.5))
]


def simulate(cell, count, rng):
    """Counts and their means, one row a series. The peak is eleven times the trough."""
    season = np.exp(-1.2 * np.cos(2 * np.pi * np.arange(cell.slots) / cell.slots))
    # A few very high last years decide a cell's false alarms, so each year's levels are spread evenly.
    shares = stats.qmc.LatinHypercube(YEARS, rng=rng).random(count)
    levels = np.exp(cell.years * stats.norm.ppf(shares))[..., None]
    means = (cell.mean * levels * season / season.mean()).reshape(count, -1)
    return rng.negative_binomial(cell.size, cell.size / (cell.size + means)), means


def fresh_counts(cell, means, rng):
    """Quiet counts and counts with an outbreak, for the tested periods, by draw, series and period."""
    means = means[:, -cell.slots :][:, cell.tested]
    quiet = rng.negative_binomial(cell.size, cell.size / (cell.size + means), (DRAWS, *means.shape))
    return quiet, quiet + rng.poisson(
        np.resize(OUTBREAKS, DRAWS)[:, None, None] * np.sqrt(means + means**2 / cell.size)
    )


def our_limits(cell, counts):
    if cell.slots == 52:
        dates = [
            pd.Timestamp(2001 + year, 1, 1) + pd.Timedelta(weeks=week) for year, week in np.ndindex(YEARS, 52)
        ]
    else:
        dates = pd.date_range("2001-01-01", periods=YEARS * 12, freq="MS")
    limits = []
    for row in counts:
        frame = pd.DataFrame({"date": dates, "cases": row})
        latest = reportgen.analyze(frame, date="date", value="cases", **ONLY_THE_LATEST).findings.latest
        assert latest.band.positions[-1] == latest.position, "the last season must be the last year"
        limits.append(latest.band.alert[cell.tested - cell.slots])
    return np.array(limits)


def farrington_fits(cell, counts):
    periods = (YEARS - 1) * cell.slots + cell.tested + 1
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "counts.csv"), Path(folder, "fits.csv")
        np.savetxt(given, counts, fmt="%d", delimiter=",")
        script = Path(__file__).with_name("alert_farrington.R")
        subprocess.run(["Rscript", script, given, found, str(cell.slots), *map(str, periods)], check=True)
        return pd.read_csv(found).to_numpy().T.reshape(2, len(counts), -1)


def farrington_found(fits, quiet, planted, false_alarms):
    """The share of outbreaks found at the level that gives this share of false alarms."""
    expected, dispersion = fits[0], np.maximum(fits[1], 1 + 1e-6)
    quiet, planted = (
        np.nan_to_num(stats.nbinom.sf(counts - 1, expected / (dispersion - 1), 1 / dispersion), nan=1)
        for counts in (quiet, planted)
    )
    return (planted <= np.quantile(quiet, false_alarms)).mean()


def measure(cell, count, rival):
    """Our false alarms, our outbreaks found, and Farrington's."""
    rng = np.random.default_rng([2027, CELLS.index(cell)])
    counts, means = simulate(cell, count, rng)
    quiet, planted = fresh_counts(cell, means, rng)
    limits = our_limits(cell, counts)
    false_alarms = (quiet > limits).mean()
    fits = farrington_fits(cell, counts) if rival else None
    theirs = np.nan if fits is None else farrington_found(fits, quiet, planted, false_alarms)
    return false_alarms, (planted > limits).mean(), theirs


def sparse_false_alarms(count):
    """Of seven years of independent counts. The chance of passing the last limit is known exactly."""
    for (frequency, periods), (mean, size) in product((("7D", 364), ("MS", 84)), SPARSE):
        rng, tail = np.random.default_rng([2027, periods]), stats.nbinom(size, size / (size + mean))
        dates = pd.date_range("2001-01-01", periods=periods, freq=frequency)
        frames = (
            pd.DataFrame({"date": dates, "cases": tail.rvs(periods, random_state=rng)}) for _ in range(count)
        )
        limits = [reportgen.analyze(frame, **ONLY_THE_LATEST).findings.latest.usual.alert for frame in frames]
        yield f"{periods} periods, mean {mean}, size {size}: {tail.sf(limits).mean():.1%}"


def main(count=100, rival=True):
    """Prints the table, and returns whether every target was met. All data is simulated."""
    print("| Periods | Mean | Size | Years' log-SD | False alarms (≤ 5%) | Found | Farrington (target) | Met |")
    print("|---|---|---|---|---|---|---|---|")
    results = []
    for cell in CELLS:
        false_alarms, ours, theirs = measure(cell, 4 * count if cell.years else count, rival)
        results.append(false_alarms <= MOST_FALSE and not ours < theirs)
        print(
            f"| {'Weeks' if cell.slots == 52 else 'Months'} | {cell.mean} | {cell.size} | {cell.years} "
            f"| {false_alarms:.1%} | {ours:.1%} | {theirs:.1%} | {'yes' if results[-1] else '**no**'} |",
            flush=True,
        )
    print("\nFalse alarms on sparse counts with a long tail:", *sparse_false_alarms(count // 5), sep="\n")
    return all(results)


if __name__ == "__main__":
    sys.exit(not main(*map(int, filter(str.isdigit, sys.argv[1:])), rival="--without-r" not in sys.argv))
