"""How often a bulletin of quiet groups raises an alarm, and how often it finds one group's outbreak.

    python benchmarks/bulletin_calibration.py

The counts are simulated: 300 seasonal series of seven years, monthly or weekly, small or large, with good and bad
years. Each one's limits for its last period are then tried on fresh counts.
"""

import numpy as np
import pandas as pd

import reportgen
from reportgen.analysis.findings.groups import Standing
from reportgen.analysis.groups import rank_groups
from reportgen.analysis.latest.compare import status_of

SERIES, BULLETINS, SIZES = 300, 400, (1, 3, 20, 300)
OUTBREAKS = (5, 10)
"""Extra cases, in standard deviations of the quiet count."""
YEAR_TO_YEAR = 0.1
random = np.random.default_rng(1)


def quiet_series():
    """Its usual range, and the mean and the dispersion of its last count."""
    slots, spacing = (12, "MS") if random.random() < 0.5 else (52, "W-MON")
    time, size = np.arange(7 * slots - random.integers(slots // 2)), random.choice([5, 20, 100])
    mean = random.choice([2, 10, 100]) * np.exp(0.6 * np.sin(2 * np.pi * time / slots + random.uniform(0, 6)))
    level = mean * random.lognormal(0, YEAR_TO_YEAR, 7)[time // slots]
    counts = random.negative_binomial(size, size / (size + level))
    frame = pd.DataFrame({"date": pd.date_range("2012-01-01", periods=len(time), freq=spacing), "cases": counts})
    return reportgen.analyze(frame, horizon=0, models={"mean": {}}).findings.latest.usual, mean[-1], size


def standing(usual, mean, size, outbreak=0):
    level = mean * random.lognormal(0, YEAR_TO_YEAR)
    value = random.negative_binomial(size, size / (size + level)) + round(
        outbreak * np.sqrt(mean + mean**2 / size)
    )
    return Standing("", status_of(value, usual), value, usual, "too short", None)


def main():
    pool = [quiet_series() for _ in range(SERIES)]
    print("groups | any far above, uncorrected | any alarm above | any alarm | found of", OUTBREAKS)
    for groups in SIZES:
        tally = []
        for _ in range(BULLETINS):
            chosen = [pool[at] for at in random.permutation(SERIES)[:groups]]
            quiet = [standing(*one) for one in chosen]
            high = np.array([one.status == "far above usual" for one in quiet])
            alarms = np.array([rank.alarm for rank in rank_groups([quiet], 0.05)[0]])
            found = [rank_groups([[standing(*chosen[0], by), *quiet[1:]]], 0.05)[0][0].alarm for by in OUTBREAKS]
            tally.append([high.any(), (alarms & high).any(), alarms.any(), *found])
        print(groups, *(f"{share:.1%}" for share in np.mean(tally, axis=0)), sep=" | ")


if __name__ == "__main__":
    main()
