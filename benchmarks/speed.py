"""Time reportgen's full default report beside Quarto and a lean R script, in one run, on simulated data.

    python benchmarks/speed.py PEER_FOLDER --quarto QUARTO_PREFIX

PEER_FOLDER holds `report.qmd` and `lean.R`. QUARTO_PREFIX is a conda environment with Quarto, made by
`micromamba create -p PREFIX -c conda-forge quarto`. R needs forecast, rmarkdown and ggplot2.
Each time is the median of whole processes, taken in turns so that the machine's drift touches all alike.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from large_export import write_export

REPORTGEN = [sys.executable, "-m", "reportgen"]
ANALYZE = """
import statistics, time, pandas, reportgen
frame, times = pandas.read_csv("months120.csv"), []
for _ in range(8):
    start = time.perf_counter()
    reportgen.analyze(frame, date="date", value="value").results
    times.append(time.perf_counter() - start)
print(statistics.median(times[1:]))
"""
AUTO_ARIMA = """
suppressMessages(library(forecast)); y <- ts(read.csv("months120.csv")$value, frequency = 12)
cat(median(replicate(3, system.time(auto.arima(y))[["elapsed"]])))
"""


def simulate(count, freq, period, seed):
    """A season, a slow trend and autocorrelated noise."""
    random, time = np.random.default_rng(seed), np.arange(count)
    noise = pd.Series(random.normal(0, 0.2, count)).ewm(alpha=0.5).mean().to_numpy()
    values = 500 * np.exp(0.4 * np.sin(2 * np.pi * time / period) + 0.3 * time / count + noise)
    dates = pd.date_range(end="2024-12-31", periods=count, freq=freq)
    return pd.DataFrame({"date": dates, "value": values.round().astype(int)})


def write_inputs(seed):
    shapes = {
        "months": (72, "MS", 12),
        "months120": (120, "MS", 12),
        "weeks": (1044, "W-MON", 52.18),
        "days": (3652, "D", 365.25),
        "readings": (100_000, "5min", 288),
        "readings10k": (10_000, "5min", 288),
    }
    for name, shape in shapes.items():
        simulate(*shape, seed).to_csv(f"{name}.csv", index=False)
    simulate(*shapes["days"], seed).to_excel("days.xlsx", index=False)
    groups = [simulate(72, "MS", 12, seed + group).assign(group=f"g{group}") for group in range(200)]
    for count in (20, 200):
        pd.concat(groups[:count]).to_csv(f"groups{count}.csv", index=False)
    for index, group in enumerate(groups[:20]):
        group.to_csv(f"g{index}.csv", index=False)
    write_export(Path("export.csv"), 1_200_000)
    write_export(Path("export120k.csv"), 120_000)


def measure(*commands, watch_memory=False):
    """The seconds until all the commands have ended, and the peak memory of all their processes in MB."""
    start, peak = time.perf_counter(), 0
    running = [
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for command in commands
    ]
    while watch_memory and running[0].poll() is None:
        with suppress(psutil.Error):
            parent = psutil.Process(running[0].pid)
            family = [parent, *parent.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
        time.sleep(0.02)
    for process, command in zip(running, commands, strict=True):
        if process.wait():
            sys.exit(f"This failed: {' '.join(command)}")
    return time.perf_counter() - start, peak / 1e6


def fresh(source, *settings, watch_memory=False):
    """A full report with no earlier output and an empty download cache."""
    for folder in ("fresh", "cache"):
        shutil.rmtree(folder, ignore_errors=True)
    options = [word for setting in settings for word in ("--set", setting)]
    return measure([*REPORTGEN, "run", source, "--out", "fresh", *options], watch_memory=watch_memory)


def initialise():
    Path("new.yaml").unlink(missing_ok=True)
    return measure([*REPORTGEN, "init", "months.csv", "-o", "new.yaml"])


def jobs(quarto):
    halves = [[f"g{index}.csv" for index in range(first, 20, 2)] for first in (0, 1)]
    return {
        "Quarto": lambda: measure(
            ["micromamba", "run", "-p", quarto, "quarto", "render", "report.qmd", "-P", "csv:months.csv"]
        ),
        "lean.R": lambda: measure(["Rscript", "lean.R", "12", "months.csv"]),
        "monthly": lambda: fresh("months.csv"),
        "lean.R, 20": lambda: measure(*(["Rscript", "lean.R", "12", *half] for half in halves)),
        "20 groups": lambda: fresh("groups20.csv", "series.by=group"),
        "unchanged": lambda: measure([*REPORTGEN, "run", "months.csv"]),
        "20 years of weeks": lambda: fresh("weeks.csv"),
        "10 years of days": lambda: fresh("days.csv"),
        "100,000 readings": lambda: fresh("readings.csv"),
        "10,000 readings": lambda: fresh("readings10k.csv"),
        "1.2 million rows": lambda: fresh("export.csv"),
        "120,000 rows": lambda: fresh("export120k.csv"),
        "10 years of days, from Excel": lambda: fresh("days.xlsx"),
        "`--help`": lambda: measure([*REPORTGEN, "--help"]),
        "`init`": initialise,
        "`check`": lambda: measure([*REPORTGEN, "check", "months.csv"]),
        "`reproduce`": lambda: measure([*REPORTGEN, "reproduce", "output/months"]),
        "`reportgen.run`, monthly": lambda: measure(
            [sys.executable, "-c", "import reportgen; reportgen.run('months.csv', 'api', force=True)"]
        ),
    }


def print_tables(seconds, memory):
    print("| Job | Ours | Compared with | Ratio | Target |\n|---|---|---|---|---|")
    for ours, other, target in [
        ("monthly", "Quarto", 5),
        ("monthly", "lean.R", 2),
        ("20 groups", "lean.R, 20", 2),
        ("unchanged", "Quarto", 30),
        ("`analyze`", "`auto.arima`", 10),
        ("20 years of weeks", "monthly", -1.5),
        ("10 years of days", "monthly", -2),
        ("100,000 readings", "monthly", -3),
        ("1.2 million rows", "monthly", -2.5),
        ("1.2 million rows", "120,000 rows", -11),
        ("100,000 readings", "10,000 readings", -11),
        ("200 groups", "20 groups", -11),
    ]:
        faster = target > 0
        ratio = seconds[other] / seconds[ours] if faster else seconds[ours] / seconds[other]
        verdict = "met" if (ratio >= target if faster else ratio <= -target) else "**missed**"
        print(
            f"| {ours} | {seconds[ours]:.3g} s | {other}: {seconds[other]:.3g} s "
            f"| {ratio:.2f}x {'faster' if faster else 'the time'} "
            f"| {'≥' if faster else '≤'} {abs(target)}x, {verdict} |"
        )
    print("\n| Other job | Time |\n|---|---|")
    for name in (
        "`--help`",
        "`init`",
        "`check`",
        "`reproduce`",
        "`reportgen.run`, monthly",
        "10 years of days, from Excel",
    ):
        print(f"| {name} | {seconds[name]:.2f} s |")
    print("\n| Job | Peak memory, all processes |\n|---|---|")
    for name, megabytes in memory.items():
        print(f"| {name} | {megabytes:.0f} MB |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer", type=Path)
    parser.add_argument("--quarto", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--seed", type=int, default=2027)
    arguments = parser.parse_args()
    peer, quarto = arguments.peer.resolve(), arguments.quarto.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ.update(PATH=f"{quarto / 'bin'}{os.pathsep}{os.environ['PATH']}", REPORTGEN_CACHE="cache")
        for name in ("report.qmd", "lean.R"):
            shutil.copyfile(peer / name, name)
        write_inputs(arguments.seed)
        measure([*REPORTGEN, "run", "months.csv"])
        times = defaultdict(list)
        for _ in range(arguments.repeats):
            for name, job in jobs(str(quarto)).items():
                times[name].append(job()[0])
        seconds = {name: statistics.median(taken) for name, taken in times.items()}
        for name, command in {
            "`analyze`": [sys.executable, "-c", ANALYZE],
            "`auto.arima`": ["Rscript", "-e", AUTO_ARIMA],
        }.items():
            seconds[name] = float(subprocess.check_output(command))
        memory = {"1.2 million rows": fresh("export.csv", watch_memory=True)[1]}
        memory["20 groups"] = fresh("groups20.csv", "series.by=group", watch_memory=True)[1]
        seconds["200 groups"], memory["200 groups"] = fresh("groups200.csv", "series.by=group", watch_memory=True)
    print_tables(seconds, memory)


if __name__ == "__main__":
    main()
