"""How often the tests of trend, course, step and event are wrong, or find what is there.

All the data is simulated. Each series goes through `reportgen.analyze` with default settings:

    python benchmarks/trend_calibration.py [--runs N] [--seed N] [--only TEXT] [--stage-only]
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from zlib import crc32

import numpy as np
import pandas as pd
from scipy import signal, stats

import reportgen
from reportgen.analysis.study import study_of
from reportgen.analysis.terms import harmonics
from reportgen.analysis.trend.events import assess_events
from reportgen.analysis.trend.verdict import assess_trend
from reportgen.calendars import Calendar
from reportgen.config.analysis import AnalysisConfig
from reportgen.series.measure import Measure
from reportgen.series.record import About
from reportgen.series.series import Series, Status

ALPHA = 0.05
LENGTHS = (18, 36, 72, 150, 520)
START = np.array(["2000-01-03"], "datetime64[s]")
NO_MODELS = {"horizon": 0, "models": {"mean": {}}}
"""Forecasts and models take most of the time, and have no part in these findings."""
TITLES = {
    "trend": "False trends",
    "power": "Trends found",
    "step": "False steps",
    "step power": "Steps found",
    "course": "False courses",
    "recent step power": "Recent steps found",
    "event": "False effects of an event",
    "event power": "Effects of an event found",
}


@dataclass(frozen=True)
class Cell:
    """One kind of series. `draw` gives its values, or its values and a covariate as two rows."""

    name: str
    every: str
    draw: Callable[[np.random.Generator], np.ndarray]
    targets: dict[str, int | None] = field(default_factory=dict)
    """The rates to measure, by the keys of `TITLES`, with their targets in percent."""
    seasonal: bool = False
    event: float | None = None
    """The share of the record that comes before a named event."""


def autoregression(rng, n, phi):
    shocks = rng.normal(size=n)
    if phi < 1:
        shocks[0] /= np.sqrt(1 - phi**2)
    return signal.lfilter([1], [1, -phi], shocks)


@cache
def detectable_slope(n, phi):
    """The slope that GLS with the true covariance finds 80% of the time."""
    design, time = np.column_stack([np.ones(n), np.arange(n)]), np.arange(n)
    covariance = phi ** np.abs(time[:, None] - time) / (1 - phi**2)
    error = np.sqrt(np.linalg.inv(design.T @ np.linalg.solve(covariance, design))[1, 1])
    return (stats.norm.ppf(1 - ALPHA / 2) + stats.norm.ppf(0.8)) * error


def level(rng, n, phi, noise=0.0, slope=0.0, shape=0.0):
    """A level far from zero, with AR(1) errors. `slope` is in multiples of the detectable slope."""
    rise = slope * detectable_slope(n, phi) * np.arange(n) if slope else 0
    return 100 + rise + shape + autoregression(rng, n, phi) + rng.normal(0, noise, n)


def paired(rng, n, phi, shape=0.0):
    """A series and a covariate that are equally autocorrelated and share a `shape`."""
    own = autoregression(rng, n, phi)
    return np.array([level(rng, n, phi, shape=shape), shape + own])


def bell(n, per_year, phase=0.0):
    """A season that peaks at 1 in the middle of the year."""
    return np.exp(-(((np.arange(n) / per_year + phase) % 1 - 0.5) ** 2) / (2 * 0.12**2))


def seasonal(rng, n, per_year, phi):
    """A season that is three times the noise, entered at a random time of year."""
    return level(rng, n, phi, shape=6 * bell(n, per_year, rng.random()))


def busy_december(rng, years, per_year):
    """Sales that climb through December and drop at New Year."""
    n = round(years * per_year)
    day = (2 + (np.arange(n) + 0.5) * 365.25 / per_year) % 365.25
    return level(rng, n, 0, shape=5 * np.exp(-(((day - 348) / 18) ** 2)))


def trap_counts(rng, years, per_year, rise=1.0):
    """Negative binomial counts with good and bad years, seen for half of each year, with 10% more missing."""
    n = round(years * per_year)
    time = np.arange(n) / per_year
    latent = 0.3 * autoregression(rng, n, 0.6) + rng.normal(0, 0.5, years)[time.astype(int)]
    mean = 30 * bell(n, per_year) * np.exp(latent) * rise ** (time / years - 0.5)
    seen = (np.abs(time % 1 - 0.49) < 0.25) & (rng.random(n) > 0.1)
    return np.where(seen, rng.negative_binomial(2, 2 / (2 + mean)), np.nan)


def counts_and_rain(rng, years, per_year):
    """Trap counts, and unrelated rain that is also highest and most variable in summer."""
    counts = trap_counts(rng, years, per_year)
    wet = (1 + 8 * bell(len(counts), per_year)) * np.exp(0.3 * autoregression(rng, len(counts), 0.6))
    return np.array([counts, wet * rng.gamma(2, size=len(counts))])


def spacing(n):
    return "month" if n < 500 else "week" if n < 2000 else "day"


def without_trend():
    for phi in (0, 0.5, 0.8):
        for n in LENGTHS:
            targets = {"trend": 7, "step": 8, "course": 8}
            yield Cell(f"AR(1) φ = {phi}, n = {n}", spacing(n), partial(paired, n=n, phi=phi), targets)
    for n in LENGTHS:
        targets = {"trend": 15 if n >= 36 else None, "step": None}
        yield Cell(f"Random walk, n = {n}", spacing(n), partial(paired, n=n, phi=1), targets)
    for n in LENGTHS:
        yield Cell(f"AR + noise, n = {n}", spacing(n), partial(level, n=n, phi=0.9, noise=2), {"trend": 9})
    for every, years in (("month", 5), ("month", 10), ("week", 3), ("week", 10), ("week", 20)):
        draw = partial(counts_and_rain, years=years, per_year=Calendar(every).per_year)
        yield Cell(
            f"Counts, {years} years of {every}s",
            every,
            draw,
            {"trend": 8, "step": 8, "course": None},
            True,
        )


def with_trend():
    for phi in (0, 0.5):
        for slope, target, lengths in ((1, 65, (150, 520)), (2, 80, (72, 150, 520))):
            for n in lengths:
                draw = partial(level, n=n, phi=phi, slope=slope)
                yield Cell(f"Slope × {slope}, φ = {phi}, n = {n}", spacing(n), draw, {"power": target})
    for years, target in ((10, 43), (20, 78)):
        draw = partial(trap_counts, years=years, per_year=Calendar("week").per_year, rise=4)
        yield Cell(f"Counts rising fourfold in {years} years", "week", draw, {"power": target}, True)


def other_cases():
    for n in (36, 120):
        draw = partial(paired, n=n, phi=0.8, shape=8 * bell(n, 12))
        yield Cell(f"Shared season, φ = 0.8, n = {n}", "month", draw, {"trend": 7, "step": 8}, True)
    for every, n in (("month", 18), ("week", 58), ("week", 80)):
        draw = partial(seasonal, n=n, per_year=Calendar(every).per_year, phi=0.5)
        yield Cell(f"Season alone, {n} {every}s", every, draw, {"trend": None, "step": None})
    for every in ("day", "week"):
        draw = partial(busy_december, years=2.3, per_year=Calendar(every).per_year)
        yield Cell(f"Busy December, 2.3 years of {every}s", every, draw, {"trend": 7, "step": 8}, True)
    yield Cell("Random walk, 72 weeks", "week", partial(level, n=72, phi=1), {"trend": 15})
    targets = {"trend": 7, "step": 8}
    yield Cell("AR(1) φ = 0.8, 3,650 days in blocks", "day", partial(paired, n=3650, phi=0.8), targets)
    time = np.linspace(0, 1, 100)
    for name, shape in (("Line", 6 * time), ("S-curve", 3 * np.tanh(5 * (time - 0.5)))):
        yield Cell(f"{name}, φ = 0.5, n = 100", "year", partial(level, n=100, phi=0.5, shape=shape), {"step": 8})
    for phi in (0, 0.5):
        draw = partial(level, n=100, phi=phi, shape=3.0 * (time > 0.3))
        yield Cell(f"Step of 3, φ = {phi}, n = 100", "year", draw, {"step power": None})


def courses_and_events():
    for n in (6, 10, 15, 24, 35, 60, 100, 200):
        yield Cell(f"AR(1) φ = 0.8, {n} years", "year", partial(level, n=n, phi=0.8), {"course": 8})
    for phi in (0, 0.5):
        draw = partial(level, n=200, phi=phi, shape=-6.0 * (np.arange(200) >= 194))
        yield Cell(f"Fall of 6 for the last 6 of 200, φ = {phi}", "week", draw, {"recent step power": None})
    for phi in (0, 0.5, 0.8, 1):
        for n, share in ((24, 0.5), (72, 0.9), (150, 0.5)):
            name = f"Event after {share:.0%}, φ = {phi}, n = {n}"
            yield Cell(name, "month", partial(level, n=n, phi=phi), {"event": 8}, event=share)
    for years, share in ((4, 0.62), (8, 0.875)):
        draw = partial(trap_counts, years=years, per_year=Calendar("week").per_year)
        yield Cell(f"Event after {share:.0%}, counts of {years} years", "week", draw, {"event": 8}, True, share)
    draw = partial(level, n=72, phi=0.5, shape=3.0 * (np.arange(72) >= 36))
    yield Cell("Event adds 3, φ = 0.5, n = 72", "month", draw, {"event power": None}, event=0.5)


CELLS = {cell.name: cell for cell in (*without_trend(), *with_trend(), *other_cases(), *courses_and_events())}


def through_analyze(every, values, events):
    calendar = Calendar(every)
    first = calendar.number(START)[0] - len(values) * (every == "year")  # Or they would run into the future.
    dates = calendar.start(first + np.arange(len(values)))
    frame = pd.DataFrame({"date": dates, "value": values}).dropna(subset="value")
    findings = reportgen.analyze(frame, date="date", value="value", events=events, **NO_MODELS).findings
    return findings.trend, findings.events


def through_stage(every, values, events):
    """The same findings without the models and the forecast, for several times as many runs."""
    calendar, seen, settings = Calendar(every), np.isfinite(values), AnalysisConfig(events=events)
    status = np.where(seen, Status.OBSERVED, Status.NOT_SAMPLED)
    first = int(calendar.number(START)[0])
    series = Series(calendar, first, values, status, seen.astype(int), About("value"), Measure())
    study = study_of(series, settings)
    return assess_trend(study), assess_events(study)


def rivals(values, term, period):
    """The t statistics of OLS and of Newey and West (1987), over the critical value, beside any season."""
    time = np.flatnonzero(np.isfinite(values))
    waves = harmonics(time, period, 2).values() if period else ()
    design, n = np.column_stack([term[time], np.ones(len(time)), *waves]), len(time)
    solver = np.linalg.pinv(design)
    residuals, df = values[time] - design @ (solver @ values[time]), n - design.shape[1]
    scores, lags = solver[0] * residuals, int(4 * (n / 100) ** (2 / 9))
    long_run = sum(
        (1 - abs(k) / (lags + 1)) * (scores[abs(k) :] @ scores[: n - abs(k)]) for k in range(-lags, lags + 1)
    )
    variances = np.array([solver[0] @ solver[0] * (residuals @ residuals), long_run * n]) / df
    return solver[0] @ values[time] / np.sqrt(variances) / stats.t.ppf(1 - ALPHA / 2, df)


def claims(cell, drawn, analyse):
    """For each rate, whether reportgen, OLS and Newey-West make the claim about this series."""
    values = np.atleast_2d(drawn)[0]
    calendar = Calendar(cell.every)
    named = {"it": calendar.iso(calendar.number(START) + round(cell.event * len(values)))[0]} if cell.event else {}
    trend, events = analyse(cell.every, values, named)
    period = Calendar(cell.every).per_year if cell.seasonal else 0
    # The rivals get the scale that suits counts best.
    values = np.log1p(values) if cell.name.startswith("Counts") else values
    slopes = rivals(values, np.arange(len(values)), period)
    made = {
        "trend": [trend.verdict in ("rising", "falling"), *(np.abs(slopes) > 1)],
        "power": [trend.verdict == "rising", *(slopes > 1)],
        "step": [trend.step is not None],
        "step power": [trend.step is not None],
        "recent step power": [trend.step is not None and trend.step.recent],
        "course": [trend.course != "no clear change"],
    }
    if events:
        made["event"] = [events["it"].verdict != "no clear change"]
        made["event power"] = [events["it"].verdict == "higher"]
    return made


def measure(cell, runs, seed=0, analyse=through_analyze):
    """Each of the cell's rates in percent: reportgen's, then OLS's and Newey-West's where they apply."""
    rng = np.random.default_rng([seed, crc32(cell.name.encode())])
    made = [claims(cell, cell.draw(rng), analyse) for _ in range(runs)]
    return {rate: 100 * np.mean([run[rate] for run in made], axis=0) for rate in cell.targets}


def row(rate, cell, figures, runs):
    ours, target, at_least = figures[0], cell.targets[rate], "power" in rate
    error = np.sqrt(ours * (100 - ours) / runs)
    if target is None:
        goal = met = ""
    else:
        shortfall = target - ours if at_least else ours - target
        goal = f"{'≥' if at_least else '≤'} {target}"
        met = "yes" if shortfall <= 1e-9 else "no, within 2 SE" if shortfall < 2 * error else "NO"
    others = [f"{figure:.0f}" for figure in figures[1:]] or ["", ""]
    return "| " + " | ".join([TITLES[rate], cell.name, f"{ours:.1f} ± {error:.1f}", goal, met, *others]) + " |"


def main(arguments=()):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=200, help="series for each cell (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="only the cells whose names contain this text")
    parser.add_argument("--stage-only", action="store_true", help="call the trend stage alone, which is faster")
    options = parser.parse_args(arguments)
    analyse = through_stage if options.stage_only else through_analyze
    cells = [cell for name, cell in CELLS.items() if options.only in name]
    measured = [(cell, measure(cell, options.runs, options.seed, analyse)) for cell in cells]
    print(f"Percent of {options.runs:,} simulated series in each row, ± one Monte Carlo standard error (SE).\n")
    print("| Rate | Series | reportgen | Target | Met | OLS | Newey-West |\n|---|---|--:|--:|---|--:|--:|")
    for rate in TITLES:
        for cell, rates in measured:
            if rate in rates:
                print(row(rate, cell, rates[rate], options.runs))


if __name__ == "__main__":
    main(None)
