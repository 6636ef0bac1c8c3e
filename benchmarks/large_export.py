"""Time and peak memory of turning a large, simulated VecDyn-like export into a series.

    python benchmarks/large_export.py [--rows 1200000] [--by species] [--file EXPORT.csv]

The yardstick is pyarrow's bare read of the same columns. Each measurement runs in a process of its own.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

SPECIES, SITES, YEARS, WEEKS = 45, 56, 16, 30
DAY = np.timedelta64(1, "D")
METHODS = ("CDC light trap with CO2", "Gravid trap", "BG-Sentinel")
# The cells that differ from row to row are in braces.
TEMPLATE = {
    "title": "Simulated mosquito surveillance {year}",
    "description": '"Simulated data, for a benchmark only. No trap was ever set, and nothing was ever counted."',
    "citation": "Simulated data ({year}); not to be cited",
    "doi": "",
    "dataset_license": "CC0",
    "contact_name": "",
    "contact_affiliation": "Simulated district",
    "email": "",
    "submittedby": "",
    "kingdom": "Animalia",
    "phylum": "Arthropoda",
    "class": "Insecta",
    "order": "Diptera",
    "family": "Culicidae",
    "genus": "Simulata",
    "species": "{species}",
    "species_id_method": "morphological examination",
    "sample_start_date": "{start}",
    "sample_start_time": "",
    "sample_end_date": "{end}",
    "sample_end_time": "",
    "sample_value": "{value}",
    "sample_unit": "individuals",
    "value_transform": "",
    "sample_sex": "female",
    "sample_stage": "adult",
    "sample_name": "sample-{row}",
    "sampling_method": "{method}",
    "sampling_strategy": "fixed sites",
    "study_design": "routine surveillance",
    "sample_location": "Site {site:02}",
    "location_description": "Simulated county",
    "sample_lat_dd": "{lat:.4f}",
    "sample_long_dd": "{long:.4f}",
    "geo_datum": "WGS84",
    "gps_obfuscation_info": "",
    "sample_environment": "wetland edge",
    "digitized_from_graph": "False",
    "time_shift_possible": "False",
    "notes": "",
}


def write_export(path: Path, rows: int) -> None:
    """Write `rows` rows of 40 columns, about 500 bytes each: a row for each of 45 species in each collection."""
    random, line = np.random.default_rng(0), ",".join(TEMPLATE.values()) + "\r\n"
    collections = -(-rows // SPECIES)
    sites = max(1, min(SITES, -(-collections // (YEARS * WEEKS))))
    with Path(path).open("w", encoding="utf-8", newline="") as stream:
        stream.write(",".join(TEMPLATE) + "\r\n")
        for collection in range(collections):
            visit, site = divmod(collection, sites)
            year, week = 2008 + visit // WEEKS, visit % WEEKS
            start = np.busday_offset(f"{year}-04-01", 0, "forward", "Mon") + (7 * week + site % 4) * DAY
            shared = line.format(
                **{
                    "species": "{0}",
                    "value": "{1}",
                    "row": "{2}",
                    "year": year,
                    "start": start,
                    "end": start + DAY,
                },
                **{
                    "method": METHODS[site % 3],
                    "site": site,
                    "lat": 36.5 + site / 200,
                    "long": -76.8 + site / 300,
                },
            )
            mean = 60 * np.sin(np.pi * (week + 1) / (WEEKS + 1)) ** 2 / np.arange(1, SPECIES + 1)
            first = collection * SPECIES
            counts = random.negative_binomial(2, 2 / (2 + mean))[: rows - first].tolist()
            stream.writelines(shared.format(f"Simulata sp. {at:02}", n, first + at) for at, n in enumerate(counts))


def measure(job: str, path: Path, by: list[str]) -> dict[str, float]:
    import pyarrow.csv

    from reportgen.config.schema import Config
    from reportgen.series.build import build_series
    from reportgen.sources.fetch import fetch
    from reportgen.table.guess.roles import find_roles
    from reportgen.table.source import open_source

    config = Config.model_validate({"source": {"csv": str(path)}, "series": {"by": by}})
    began, cpu = time.perf_counter(), time.process_time()
    fetched = fetch(config, Path())
    if job == "hash":
        assert fetched.files[0].sha256
    else:
        source = open_source(fetched, config.source, config.series)
        needed, optional = find_roles(source, config.series).columns(source)
        began, cpu = time.perf_counter(), time.process_time()
        if job == "pyarrow":
            options = pyarrow.csv.ConvertOptions(include_columns=list(dict.fromkeys([*needed, *optional])))
            pyarrow.csv.read_csv(path, convert_options=options)
        else:
            build_series(open_source(fetched, config.source, config.series), config.series)
    # Linux counts kilobytes, and macOS bytes.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return {"seconds": time.perf_counter() - began, "cpu": time.process_time() - cpu, "peak": peak}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_200_000)
    parser.add_argument("--by", nargs="*", default=[])
    parser.add_argument("--file", type=Path, help="the export, which is written first if it does not exist")
    parser.add_argument("--job", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.job:
        print(json.dumps(measure(options.job, options.file, options.by)))
        return
    with tempfile.TemporaryDirectory() as scratch:
        path = options.file or Path(scratch) / "export.csv"
        if not path.exists():
            write_export(path, options.rows)
        print(f"{path.stat().st_size / 1e6:,.0f} MB; best of 3")
        best = {}
        for job in ("pyarrow", "hash", "series"):
            command = [sys.executable, __file__, "--job", job, "--file", str(path), "--by", *options.by]
            runs = [json.loads(subprocess.check_output(command)) for _ in range(3)]
            best[job] = min(runs, key=lambda run: run["seconds"])
            print("{:8}{seconds:6.2f} s {cpu:6.2f} s of CPU {peak:6.0f} MB at peak".format(job, **best[job]))
        bare, ours, hashing = (best[job]["seconds"] for job in ("pyarrow", "series", "hash"))
        print(f"series / pyarrow: {ours / bare:.2f}, and {(ours + hashing) / bare:.2f} with the hash")


if __name__ == "__main__":
    main()
