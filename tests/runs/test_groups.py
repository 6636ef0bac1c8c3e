import os
import signal

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

import reportgen
from reportgen import pipeline
from reportgen.analysis import analyse
from reportgen.store.slugs import make_slugs
from tests.support import latest_files, monthly_frame, page_text, pdf_pages, results_of, write_project

BY = {"by": "site"}


def stack(**frames):
    return pd.concat([frame.assign(site=name) for name, frame in frames.items()])


def test_thin_and_empty_groups_get_honest_short_reports(tmp_path):
    frame = stack(A=monthly_frame(36), B=monthly_frame(3), C=monthly_frame(12).assign(cases=0))
    outcome = reportgen.run(
        write_project(tmp_path, frame, series=BY, report={"formats": "html,pdf", "sections": []}),
        tmp_path / "o",
        jobs=1,
    )
    assert outcome.exit_code == 0
    assert results_of(outcome, "a")["selected"] is not None
    assert results_of(outcome, "b")["trend"]["verdict"] == "too short"
    assert "None recorded" in (outcome.folder / "groups/c/summary.txt").read_text("utf-8")
    html = outcome.paths["report.html"].read_text("utf-8")
    assert 'href="groups/a/report.html"' in html and "None recorded" in page_text(html)
    assert "None recorded" in pdf_pages(outcome.paths["report.pdf"])[0]


def test_12_groups_each_get_their_own_numbers_and_a_corrected_bulletin(cli, tmp_path):
    frames = {f"s{n:02}": monthly_frame(60, seed=n, slope=0.05 * n) for n in range(12)}
    frames["s07"].loc[59, "cases"] = 2000
    outcome = reportgen.run(write_project(tmp_path, stack(**frames), series=BY), tmp_path / "o", jobs=1)
    for name, frame in frames.items():
        assert pd.read_csv(outcome.folder / "groups" / name / "series.csv").value.tolist() == frame.cases.tolist()
    groups = outcome.results["groups"]
    assert (len(groups), groups[0]["group"], groups[0]["latest"]["status"]) == (
        12,
        {"site": "s07"},
        "far above usual",
    )
    rejected, adjusted, *_ = multipletests([group["trend"]["p_value"] for group in groups], method="fdr_bh")
    assert np.allclose([group["trend"]["adjusted_p_value"] for group in groups], adjusted)
    assert [group["trend"]["verdict"] != "no clear trend" for group in groups] == rejected.tolist()
    assert 0 < rejected.sum() < 12


def test_a_rising_and_a_falling_group_have_the_charts_that_they_would_have_alone(tmp_path):
    frames = {"up": monthly_frame(slope=2), "down": monthly_frame(slope=-1.5)}
    html = {"formats": "html"}
    both = reportgen.run(write_project(tmp_path, stack(**frames), series=BY, report=html), tmp_path / "o", jobs=1)
    for name, verdict in (("up", "rising"), ("down", "falling")):
        alone = reportgen.run(
            write_project(
                tmp_path,
                frames[name],
                name,
                series={"season_start": results_of(both, name)["series"]["season_start"]},
                report=html,
            ),
            tmp_path / "o",
            jobs=1,
        )
        charts = [
            [part.split("</svg>")[0] for part in path.read_text("utf-8").split("<svg")[1:]]
            for path in (both.folder / "groups" / name / "report.html", alone.paths["report.html"])
        ]
        assert len(charts[0]) > 10 and charts[0] == charts[1]
        assert results_of(both, name)["trend"]["verdict"] == verdict


def test_awkward_names_get_distinct_folders_inside_the_output():
    slugs = make_slugs([[name] for name in ("A/B", "a b", "A B", "..", "東京", "", "NUL", "Culex pipiens")])
    assert len({slug.casefold() for slug in slugs}) == 8
    assert all(slug.replace("-", "").replace("_", "").isalnum() and slug.isascii() for slug in slugs)
    assert slugs[-1] == "culex-pipiens" and slugs[-2] != "nul"


def test_only_the_group_whose_data_changed_is_rebuilt(cli, tmp_path, monkeypatch):
    frames = {name: monthly_frame(seed=seed) for seed, name in enumerate("abc")}
    reportgen.run(write_project(tmp_path, stack(**frames), series=BY), tmp_path / "o", jobs=1)
    frames["b"].loc[40, "cases"] += 1
    analysed, real = [], analyse.analyse
    monkeypatch.setattr(
        analyse,
        "analyse",
        lambda series, *rest, **more: analysed.append(series.about.group) or real(series, *rest, **more),
    )
    outcome = reportgen.run(write_project(tmp_path, stack(**frames), series=BY), tmp_path / "o", jobs=1)
    assert analysed == [(), (("site", "b"),)]
    assert results_of(outcome, "b")["changes"]["revised"] == 1
    assert cli("reproduce", outcome.folder, "--jobs", 1).exit_code == 0


def test_a_failing_group_keeps_its_last_report_and_stops_no_other(tmp_path):
    frames = {"a": monthly_frame(), "b": monthly_frame(seed=2)}
    settings = {"series": BY, "analysis": {"transform": "log"}}
    reportgen.run(write_project(tmp_path, stack(**frames), **settings), tmp_path / "o", jobs=1)
    frames["a"].loc[47, "cases"], frames["b"].loc[47, "cases"] = 0, 555
    for changed in (True, False):
        outcome = reportgen.run(write_project(tmp_path, stack(**frames), **settings), tmp_path / "o", jobs=1)
        assert outcome.exit_code == 3 and "'a' failed" in outcome.attention[0]
        assert (outcome.changed, len(list((outcome.folder / "runs").iterdir()))) == (changed, 2)
    assert results_of(outcome, "a")["latest"]["value"] > 0
    assert results_of(outcome, "b")["latest"]["value"] == 555
    assert [failure["group"] for failure in outcome.results["failed"]] == [{"site": "a"}]


def crash_on_c(recipe):
    if recipe.series.about.group == (("site", "c"),):
        os.kill(os.getpid(), signal.SIGKILL)
    return pipeline.make_report(recipe)


def test_a_crashed_worker_fails_only_its_own_group(tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "make_report", crash_on_c)
    frame = stack(**{name: monthly_frame(20) for name in "abcdefg"})
    outcome = reportgen.run(write_project(tmp_path, frame, series=BY), tmp_path / "o", jobs=2)
    assert sorted(group["group"]["site"] for group in outcome.results["groups"]) == list("abdefg")
    assert len(outcome.attention) == 1 and "crashed" in outcome.attention[0]


@pytest.mark.filterwarnings("ignore")  # Dask leaves sockets for the collector.
def test_dask_and_the_local_pool_give_the_same_bytes(cli, tmp_path):
    distributed = pytest.importorskip("distributed")
    frame = stack(a=monthly_frame(), b=monthly_frame(seed=2, slope=1), c=monthly_frame(4))
    config = write_project(tmp_path, frame, series=BY, report={"formats": "html,pdf", "sections": ["season"]})
    cli("run", config, "--jobs", 2)
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        remote = reportgen.run(config, tmp_path / "dask", scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks == 5
    assert latest_files(tmp_path / "output/demo") == latest_files(remote.folder)
