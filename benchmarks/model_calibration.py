"""On simulated series: how often a cycle is called evident, and how often the checks fault a correct model.

Usage: python benchmarks/model_calibration.py [RUNS]
"""

import sys

import numpy as np
from scipy.signal import lfilter

from reportgen.analysis.models.compare import fit_models
from reportgen.analysis.profiles import profile
from reportgen.analysis.scale import Scale
from reportgen.analysis.study import study_of
from reportgen.calendars import Calendar
from reportgen.config.analysis import AnalysisConfig
from reportgen.series.measure import Measure
from reportgen.series.record import About
from reportgen.series.series import Series

RECORDS = [
    ("month", 24),
    ("month", 36),
    ("month", 120),
    ("week", 156),
    ("week", 520),
    ("day", 1096),
    ("hour", 240),
]


def noise(rng, n, phi):
    return lfilter([1], [1, -phi], rng.normal(size=n + 200))[200:]


def wave(n, period):
    return np.sin(2 * np.pi * np.arange(n) / period)


KINDS = {
    "White noise": lambda rng, n, period: noise(rng, n, 0),
    "AR(1), 0.8": lambda rng, n, period: noise(rng, n, 0.8),
    "Random walk": lambda rng, n, period: noise(rng, n, 1),
    "AR(1), 0.9, plus noise": lambda rng, n, period: noise(rng, n, 0.9) + 2 * noise(rng, n, 0),
    "Curved trend": lambda rng, n, period: 20 * np.linspace(0, 1, n) ** 2 + noise(rng, n, 0.3),
    "Rare counts, mean 0.2": lambda rng, n, period: rng.poisson(0.2, n).astype(float),
    "Wave of amplitude 2 in AR(1), 0.5": lambda rng, n, period: 2 * wave(n, period) + noise(rng, n, 0.5),
}


CHECKED = {
    "Trend + season, 120 months": (120, 0, {"trend": "linear", "season": "harmonic"}),
    "The same, 30% missing": (120, 0.3, {"trend": "linear", "season": "harmonic"}),
    "Month dummies, 36 months": (36, 0, {"season": "dummies"}),
    "Month and year dummies, 120 months": (120, 0, {"season": "dummies", "year": True}),
}
TESTS = ["reset", "shapiro_wilk", "breusch_pagan", "breusch_godfrey", "portmanteau", "ljung_box"]


def as_series(values, calendar):
    missing = np.isnan(values).astype(int)
    return Series(calendar, 0, values, missing, 1 - missing, About("simulated"), Measure())


def evident(values, calendar):
    series = as_series(values, calendar)
    return profile(series, series.cycle, Scale("none")).evident


def print_head(*cells):
    print("|", " | ".join(cells), "|")
    print("|---" * len(cells) + "|")


def cycles(rng, runs):
    print_head("Evident, %", *(f"{n} {every}s" for every, n in RECORDS))
    for name, simulate in KINDS.items():
        cells = []
        for every, n in RECORDS:
            calendar = Calendar(every)
            period = calendar.cycles[0 if calendar.subdaily else -1].length
            cells.append(np.mean([evident(simulate(rng, n, period), calendar) for _ in range(runs)]))
        print(f"| {name} |", " | ".join(f"{100 * cell:.1f}" for cell in cells), "|")


def checks(rng, runs):
    print_head("p < 0.05, %", *TESTS)
    for name, (n, missing, spec) in CHECKED.items():
        settings, p_values = AnalysisConfig(models={name: spec}, transform="none"), []
        for _ in range(runs):
            values = np.where(rng.random(n) < missing, np.nan, rng.normal(size=n))
            found = fit_models(study_of(as_series(values, Calendar("month")), settings)).models[name].checks
            p_values.append([getattr(getattr(found, test), "p_value", np.nan) for test in TESTS])
        cells = ["–" if np.isnan(p).all() else f"{100 * np.mean(p < 0.05):.1f}" for p in np.transpose(p_values)]
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    cycles(np.random.default_rng(1), count)
    print()
    checks(np.random.default_rng(2), count)
