"""Time and memory of whole runs against a loopback stand-in of Suffolk's size, with simulated rows.

    python benchmarks/vecdyn_standin.py [--json-rows N] [--format html,pdf]

Exits with 1 if a run needs 1 GB, if a second run asks for rows, or if a total is wrong. Needs Linux.
"""

import argparse
import csv
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.vecdyn.standin import StandIn, as_csv, trap_rows  # noqa: E402

YEARS = range(2008, 2024)
SPECIES, SITES, WEEKS = 44, 57, 30
TEMPLATE = trap_rows(2008)[0] | {f"other_{number}": "Simulated text" * (number % 3) for number in range(23)}


class Season(Sequence):
    """A year's rows in 50 columns, made when they are asked for."""

    def __init__(self, year, rows=SPECIES * SITES * WEEKS):
        draw = random.Random(year)
        self.year, self.values = year, [draw.randrange(40) if draw.random() < 0.2 else 0 for _ in range(rows)]

    def __len__(self):
        return len(self.values)

    def __getitem__(self, place):
        if isinstance(place, slice):
            return [self[number] for number in range(*place.indices(len(self)))]
        visit, species = divmod(place, SPECIES)
        week, site = divmod(visit, SITES)
        start = date(self.year, 4, 10) + timedelta(days=7 * week + site % 4)
        return TEMPLATE | {
            "title": f"Simulated stand-in for Suffolk, Virginia mosquito control, {self.year}",
            "sample_start_date": str(start),
            "sample_end_date": str(start + timedelta(days=1)),
            "species": f"Simulated species {species}",
            "sample_value": str(self.values[place]),
            "sample_location": f"Site {site}",
            "sample_lat_dd": f"{10 + site / 100:.2f}",
            "sample_name": f"{self.year}-{place}",
        }


class PreparedStandIn(StandIn):
    """Its answers are made beforehand, so that the times are the client's."""

    def __init__(self, datasets, folder):
        super().__init__(datasets)
        self.folder = folder
        self.entries = {}
        for number in datasets:
            self.entries[number] = super().entry(number)
            (folder / f"{number}.csv").write_bytes(as_csv(datasets[number][:]))

    def entry(self, number):
        return self.entries[number]

    def csv(self, number):
        return (self.folder / f"{number}.csv").read_bytes()


def tree_memory(process):
    """Bytes in use by a process and its descendants, with shared pages counted once."""
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{process}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) * 1024
        tasks = Path(f"/proc/{process}/task").glob("*/children")
        return own + sum(tree_memory(child) for task in tasks for child in task.read_text().split())
    return 0


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(name, server, folder, *arguments):
    """Run the command, print a line, and return its peak memory and the number of requests for rows."""
    server.requests.clear()
    settings = os.environ | {"REPORTGEN_VECDYN_URL": server.url, "REPORTGEN_CACHE": str(folder / "cache")}
    started, cpu, peak = time.perf_counter(), cpu_of_children(), 0
    command = [sys.executable, "-m", "reportgen", *map(str, arguments)]
    with subprocess.Popen(command, env=settings, cwd=ROOT, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            peak = max(peak, tree_memory(run.pid))
            time.sleep(0.02)
    if run.returncode:
        sys.exit(f"{name} exited with {run.returncode}")
    wall, asked = time.perf_counter() - started, sum(request.route != "catalogue" for request in server.requests)
    print(f"{name:<34}{wall:>8.2f}{cpu_of_children() - cpu:>8.2f}{peak / 1e6:>9.0f}{asked:>14}", flush=True)
    return peak, asked


def total(report):
    with (report / "series.csv").open() as file:
        return sum(float(period["value"] or 0) for period in csv.DictReader(file))


def main(options, folder):
    seasons = {number: Season(year) for number, year in enumerate(YEARS, start=1)}
    suffolk = ("run", ROOT / "configs/suffolk.yaml", "--out", folder, "--quiet", "--format", options.format)
    with PreparedStandIn(seasons, folder) as server:
        size = sum(path.stat().st_size for path in folder.glob("*.csv"))
        print(f"{len(seasons)} datasets, {sum(map(len, seasons.values())):,} rows, {size / 1e6:.0f} MB of CSV")
        print(f"{'':<34}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}{'row requests':>14}")
        measure("search", server, folder, "search", "Suffolk", "Virginia")
        peak, _ = measure("first run, CSV route", server, folder, *suffolk)
        _, again = measure("second run", server, folder, *suffolk)
        measure("offline, nothing changed", server, folder, *suffolk, "--offline")
        measure(
            "another config, from the cache",
            server,
            folder,
            "run",
            ROOT / "configs/suffolk-workshop.yaml",
            *suffolk[2:],
        )
        print(f"cache: {sum(path.stat().st_size for path in folder.glob('cache/**/*.parquet')) / 1e6:.1f} MB")
    right = total(folder / "suffolk-workshop") == sum(sum(season.values) for season in seasons.values())
    with PreparedStandIn({1: Season(2008, options.json_rows)}, folder) as server:
        server.drop_csv_route()
        name, target = f"JSON route, {options.json_rows:,} rows", ("vecdyn:1", "--set", "series.every=day")
        measure(name, server, folder, "run", *target, *suffolk[2:])
    checks = {"under 1 GB": 0 < peak < 1e9, "second run asks for no rows": not again, "total is right": right}
    print("\n".join(f"{check}: {'yes' if passed else 'NO'}" for check, passed in checks.items()))
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--json-rows", type=int, default=5000, help="rows for the rate-limited JSON route")
    parser.add_argument("--format", default="html,pdf")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(parser.parse_args(), Path(scratch)))
