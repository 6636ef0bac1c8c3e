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
BY, ALONE, AMOUNT = "series.by=group", "report.group_reports=false", "series.kind=amount"
DISTRICT = Path(__file__).resolve().parent.parent / "configs/simulated-district.yaml"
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
    days = simulate(*shapes["days"], seed).astype({"date": str})
    days.to_excel("days.xlsx", index=False)
    days.to_parquet("days.parquet")
    days.to_json("days.json", orient="records")
    days.to_csv("days.zip", index=False)
    Path("days.txt").write_text(days.to_string(index=False))
    groups = [simulate(72, "MS", 12, seed + group).assign(group=f"g{group}") for group in range(1000)]
    for count in (20, 100, 1000):
        pd.concat(groups[:count]).to_csv(f"groups{count}.csv", index=False)
    columns = {f"m{index}": group.value for index, group in enumerate(groups[:30])}
    groups[0].assign(**columns).to_csv("measures.csv", index=False)
    groups[0].assign(cases=groups[1].value).rename(columns={"value": "deaths"}).to_csv("two.csv", index=False)
    write_wide(seed)
    for index, group in enumerate(groups[:20]):
        group.to_csv(f"g{index}.csv", index=False)
    write_export(Path("export.csv"), 1_200_000)
    write_export(Path("export120k.csv"), 120_000)


def write_wide(seed):
    """3,000 places by 1,000 days of running totals."""
    random, days = np.random.default_rng(seed), pd.date_range(end="2024-12-31", periods=1000)
    rates = random.lognormal(1, 1, (3000, 1)) * (1.2 + np.sin(np.arange(1000) / 58))
    table = pd.DataFrame(random.poisson(rates).cumsum(axis=1), columns=days.strftime("%Y-%m-%d"))
    table.rename(index="place {}".format).to_csv("wide.csv", index_label="county")


def measure(*commands, watch_memory=False, status=0):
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
        if process.wait() != status:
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


def measures(count):
    return fresh("measures.csv", f"series.value=[{', '.join(f'm{index}' for index in range(count))}]", ALONE)


def one_cell_changed():
    """The seconds of a first run on 1,000 groups, those of the next, and the MB that each adds to the disk."""

    def on_disk():
        return (
            sum({(one := path.stat()).st_ino: one.st_blocks for path in Path("fresh").rglob("*")}.values()) / 1953
        )

    table = pd.read_csv("groups1000.csv")
    table.to_csv("changing.csv", index=False)
    first, before = fresh("changing.csv", BY)[0], on_disk()
    table.loc[100, "value"] += 1
    table.to_csv("changing.csv", index=False)
    return (
        first,
        measure([*REPORTGEN, "run", "changing.csv", "--out", "fresh", "--set", BY])[0],
        before,
        on_disk() - before,
    )


def jobs(quarto, district):
    halves = [[f"g{index}.csv" for index in range(first, 20, 2)] for first in (0, 1)]
    return {
        "Quarto": lambda: measure(
            ["micromamba", "run", "-p", quarto, "quarto", "render", "report.qmd", "-P", "csv:months.csv"]
        ),
        "lean.R": lambda: measure(["Rscript", "lean.R", "12", "months.csv"]),
        "monthly": lambda: fresh("months.csv"),
        "lean.R, 20": lambda: measure(*(["Rscript", "lean.R", "12", *half] for half in halves)),
        "20 groups": lambda: fresh("groups20.csv", BY),
        "bulletin, 20 groups": lambda: fresh("groups20.csv", BY, ALONE, AMOUNT),
        "bulletin, 100 groups": lambda: fresh("groups100.csv", BY, ALONE, AMOUNT),
        "bulletin, 1,000 groups": lambda: fresh("groups1000.csv", BY, ALONE, AMOUNT),
        "bulletin, traps and pools": lambda: fresh(district, ALONE),
        "bulletin, 3 measures": lambda: measures(3),
        "bulletin, 30 measures": lambda: measures(30),
        "3,000 places by 1,000 days": lambda: fresh("wide.csv", "series.kind=running_total"),
        "unchanged": lambda: measure([*REPORTGEN, "run", "months.csv"]),
        "20 years of weeks": lambda: fresh("weeks.csv"),
        "10 years of days": lambda: fresh("days.csv"),
        "100,000 readings": lambda: fresh("readings.csv"),
        "10,000 readings": lambda: fresh("readings10k.csv"),
        "1.2 million rows": lambda: fresh("export.csv"),
        "120,000 rows": lambda: fresh("export120k.csv"),
        "monthly, as Word": lambda: fresh("months.csv", "report.formats=docx"),
        "monthly, as figure files": lambda: fresh("months.csv", "report.formats=figures"),
        **{
            f"`check`, 10 years of days in .{ending}": lambda name=f"days.{ending}": measure(
                [*REPORTGEN, "check", name]
            )
            for ending in ("csv", "xlsx", "parquet", "json", "zip", "txt")
        },
        "a question": lambda: measure([*REPORTGEN, "run", "two.csv"], status=2),
        "a question, on 72,000 rows": lambda: measure([*REPORTGEN, "run", "groups1000.csv"], status=2),
        "`--help`": lambda: measure([*REPORTGEN, "--help"]),
        "`init`": initialise,
        "`reproduce`": lambda: measure([*REPORTGEN, "reproduce", "output/months"]),
        "`reportgen.run`, monthly": lambda: measure(
            [sys.executable, "-c", "import reportgen; reportgen.run('months.csv', 'api', force=True)"]
        ),
    }


COMPARED = [
    ("monthly", "Quarto"),
    ("monthly", "lean.R"),
    ("20 groups", "lean.R, 20"),
    ("unchanged", "Quarto"),
    ("`analyze`", "`auto.arima`"),
    ("bulletin, 20 groups", "monthly"),
    ("bulletin, traps and pools", "monthly"),
    ("bulletin, 1,000 groups", "monthly"),
    ("3,000 places by 1,000 days", "monthly"),
    ("1.2 million rows", "monthly"),
    ("1.2 million rows", "120,000 rows"),
    ("100,000 readings", "10,000 readings"),
    ("bulletin, 1,000 groups", "bulletin, 100 groups"),
    ("bulletin, 30 measures", "bulletin, 3 measures"),
]


def print_tables(seconds, memory):
    print("| Job | Ours | Compared with | Ratio |\n|---|--:|---|---|")
    for ours, other in COMPARED:
        ratio = seconds[ours] / seconds[other]
        words = f"{1 / ratio:.2f}x faster" if ratio < 1 else f"{ratio:.2f}x the time"
        print(f"| {ours} | {seconds[ours]:.3g} s | {other}: {seconds[other]:.3g} s | {words} |")
    print("\n| Other job | Time |\n|---|--:|")
    for name in (name for name in seconds if not any(name in pair for pair in COMPARED)):
        print(f"| {name} | {seconds[name]:.2f} s |")
    print("\n| Job | Peak memory, all processes |\n|---|---|")
    for name, megabytes in memory.items():
        print(f"| {name} | {megabytes:.0f} MB |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer", type=Path)
    parser.add_argument("--quarto", type=Path, required=True)
    parser.add_argument("--district", type=Path, default=DISTRICT, help="a config of traps, pools and their index")
    parser.add_argument("--all-groups", action="store_true", help="also write 1,000 reports, and change one cell")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--seed", type=int, default=2027)
    arguments = parser.parse_args()
    peer, quarto = arguments.peer.resolve(), arguments.quarto.resolve()
    district = str(arguments.district.resolve())
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ.update(PATH=f"{quarto / 'bin'}{os.pathsep}{os.environ['PATH']}", REPORTGEN_CACHE="cache")
        for name in ("report.qmd", "lean.R"):
            shutil.copyfile(peer / name, name)
        write_inputs(arguments.seed)
        measure([*REPORTGEN, "run", "months.csv"])
        times = defaultdict(list)
        for _ in range(arguments.repeats):
            for name, job in jobs(str(quarto), district).items():
                times[name].append(job()[0])
        seconds = {name: statistics.median(taken) for name, taken in times.items()}
        for name, command in {
            "`analyze`": [sys.executable, "-c", ANALYZE],
            "`auto.arima`": ["Rscript", "-e", AUTO_ARIMA],
        }.items():
            seconds[name] = float(subprocess.check_output(command))
        memory = {"1.2 million rows": fresh("export.csv", watch_memory=True)[1]}
        memory["20 groups"] = fresh("groups20.csv", BY, watch_memory=True)[1]
        memory["bulletin, 1,000 groups"] = fresh("groups1000.csv", BY, ALONE, AMOUNT, watch_memory=True)[1]
        print_tables(seconds, memory)
        if arguments.all_groups:
            first, second, size, more = one_cell_changed()
            print(
                f"\n1,000 reports: {first:.0f} s, {size:.0f} MB. One cell changed: {second:.1f} s, {more:.1f} MB"
            )


if __name__ == "__main__":
    main()
