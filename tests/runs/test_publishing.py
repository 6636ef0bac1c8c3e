import errno
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import reportgen
from reportgen import InputError, RunError, locks
from tests.support import latest_files, monthly_frame, write_project
from tests.vecdyn.fetching import contents


def runs_of(outcome):
    return sorted((outcome.folder / "runs").iterdir())


def test_a_second_run_stops_early_until_the_data_or_the_config_changes(run):
    assert [
        run().changed,
        run().changed,
        run(title="New").changed,
        run(monthly_frame(49), title="New").changed,
    ] == [
        True,
        False,
        True,
        True,
    ]
    assert len(runs_of(run(monthly_frame(49), title="New"))) == 3


def test_a_changed_template_or_library_is_a_change(run, tmp_path, monkeypatch):
    template = tmp_path / "own.html"
    template.write_text("one")
    run(report={"template": str(template)})
    template.write_text("two")
    assert run(report={"template": str(template)}).changed
    monkeypatch.setattr("reportgen.store.fingerprint.versions", lambda: {"pandas": "99"})
    assert run(report={"template": str(template)}).changed


def test_forcing_gives_the_same_bytes_and_each_run_stays_whole(run):
    run(monthly_frame(47))
    first = latest_files(run().folder)
    outcome = run(force=True)
    assert latest_files(outcome.folder) == first == latest_files(runs_of(outcome)[1])


def test_the_report_says_what_changed_since_the_last(run):
    frame = monthly_frame(50)
    run(frame[:48])
    before = frame.cases[3]
    frame.loc[[3, 49], "cases"] = [before + 7, 900]
    outcome = run(frame)
    changes = outcome.results["changes"]
    assert (changes["added"], changes["revised"], changes["earlier_latest"]) == (2, 1, "2018-12-01")
    assert changes["revisions"] == [{"date": "2015-04-01", "before": before, "after": before + 7}]
    summary = outcome.paths["summary.txt"].read_text("utf-8")
    assert "2 months were added. That report ran to December 2018. One earlier value was revised." in summary
    assert "to “far above usual”" in summary


def test_bad_data_leaves_the_last_report(run):
    folder = run().folder
    before = latest_files(folder)
    with pytest.raises(InputError):
        run(monthly_frame().rename(columns={"cases": "other"}))
    assert latest_files(folder) == before


def test_a_disk_that_fills_at_any_write_leaves_a_whole_report(run, monkeypatch):
    folder, real_sync = run(monthly_frame(20)).folder, os.fsync
    for allowed in range(100):
        before, left = latest_files(folder), iter(range(allowed))

        def sync(descriptor, left=left):
            if next(left, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")
            real_sync(descriptor)

        monkeypatch.setattr(os, "fsync", sync)
        try:
            outcome = run(monthly_frame(21))
            break
        except RunError as error:
            assert "No space left" in str(error)
            assert latest_files(folder) == before
    assert allowed > 8
    assert outcome.results["series"]["periods"] == 21


def test_an_update_that_was_interrupted_is_finished_by_the_next_run(run, monkeypatch):
    run(monthly_frame(20))
    real_replace = Path.replace

    def replace(source, target):
        if target.name == "series.csv":
            raise KeyboardInterrupt
        return real_replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", replace)
        run(monthly_frame(21))
    outcome = run(monthly_frame(21))
    assert outcome.changed and len(runs_of(outcome)) == 2
    assert latest_files(outcome.folder) == latest_files(runs_of(outcome)[1])


def hold_open(monkeypatch, name):
    """As Windows treats a file that a program has open."""
    real_replace = Path.replace

    def replace(source, target):
        if target.name == name:
            raise PermissionError(errno.EACCES, "Permission denied", str(source), None, str(target))
        return real_replace(source, target)

    monkeypatch.setattr(Path, "replace", replace)


@pytest.mark.parametrize("name", ["fitted.csv", "summary.txt", "manifest.json"])
def test_a_file_that_cannot_be_replaced_leaves_the_whole_of_the_last_report(run, monkeypatch, name):
    folder = run(monthly_frame(20), report={"formats": "html"}).folder
    before = contents(folder)
    with monkeypatch.context() as patch, pytest.raises(RunError, match=f"{name}.*close it.*is untouched"):
        hold_open(patch, name)
        run(monthly_frame(21))
    assert contents(folder) == before
    assert run(monthly_frame(21)).results["changes"]["added"] == 1


def test_a_folder_that_cannot_be_put_back_is_not_called_untouched(run, monkeypatch):
    shutil.rmtree(run(monthly_frame(20)).folder / "runs")
    with monkeypatch.context() as patch:
        hold_open(patch, "summary.txt")
        for _ in range(2):
            with pytest.raises(RunError, match=r"may mix two reports; the newest is whole in .*0002-"):
                run(monthly_frame(21))
    outcome = run(monthly_frame(21))
    assert outcome.changed and latest_files(outcome.folder) == latest_files(*runs_of(outcome))


def test_a_repair_is_announced_as_one(cli, tmp_path):
    config = write_project(tmp_path, monthly_frame(12))
    cli("run", config)
    (tmp_path / "output/demo/summary.txt").write_text("edited")
    repaired, unchanged = cli("run", config).output, cli("run", config).output
    assert "repaired" in repaired and "summary.txt" in repaired and "nothing has changed" not in repaired
    assert "nothing has changed" in unchanged


def test_the_wait_for_another_run_is_announced_and_ends(run, monkeypatch, caplog):
    folder = run(monthly_frame(12)).folder
    monkeypatch.setattr(locks, "QUIET_SECONDS", 0)
    monkeypatch.setattr(locks, "LONGEST_WAIT", 0.1)
    with locks.locked(folder / ".lock", "testing"), pytest.raises(RunError, match="Another run is still writing"):
        run(monthly_frame(13))
    assert "Waiting up to" in caplog.text


def test_a_lost_file_comes_back_from_its_run_or_by_a_rebuild(run):
    outcome = run()
    before = latest_files(outcome.folder)
    outcome.paths["series.csv"].unlink()
    assert not run().changed
    shutil.rmtree(outcome.folder / "runs")
    outcome.paths["results.json"].write_text("{")
    assert run().changed
    assert latest_files(outcome.folder) == before


def test_runs_at_once_publish_one_run(tmp_path):
    config = write_project(tmp_path, monthly_frame())
    with ThreadPoolExecutor(3) as threads:
        outcomes = list(threads.map(lambda _: reportgen.run(config, tmp_path / "out", jobs=1), range(3)))
    assert sorted(outcome.changed for outcome in outcomes) == [False, False, True]
    assert len(runs_of(outcomes[0])) == 1


def test_another_config_with_the_same_name_is_refused(run, tmp_path):
    before = latest_files(run().folder)
    other = write_project(tmp_path / "other", monthly_frame(seed=2))
    with pytest.raises(InputError, match=r"holds the reports of .*project.demo\.yaml"):
        reportgen.run(other, tmp_path / "out", force=True)
    assert latest_files(tmp_path / "out/demo") == before


def test_a_moved_config_keeps_its_folder(run, tmp_path):
    run()
    (tmp_path / "project").rename(tmp_path / "moved")
    assert not reportgen.run(tmp_path / "moved/demo.yaml", tmp_path / "out").changed


def test_a_file_of_the_users_is_not_overwritten(run, tmp_path):
    own = tmp_path / "out/demo/summary.txt"
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    with pytest.raises(InputError, match="did not write it"):
        run()
    assert own.read_text() == "mine"


def test_pruning_deletes_only_what_was_written(run):
    first = runs_of(run(monthly_frame(20)))[0]
    (first / "notes.txt").write_text("mine")
    assert len(runs_of(run(monthly_frame(21)))) == 2
    run(monthly_frame(22))
    left = runs_of(run(monthly_frame(23), report={"keep_runs": 2}))
    assert [folder.name[:4] for folder in left] == ["0001", "0003", "0004"]
    assert [path.name for path in first.iterdir()] == ["notes.txt"]


def test_a_format_that_is_no_longer_asked_for_does_not_linger(run):
    run(monthly_frame(20), report={"formats": "html"})
    outcome = run(monthly_frame(21))
    assert not (outcome.folder / "report.html").exists()
    assert (runs_of(outcome)[0] / "report.html").exists()


def test_a_run_holds_no_unused_column_and_no_path(tmp_path):
    frame = monthly_frame().assign(patient="secret-name")
    config = write_project(tmp_path, frame, source={"csv": str(tmp_path / "demo.csv")}, report={"formats": "html"})
    outcome = reportgen.run(config, tmp_path / "out", jobs=1)
    stored = b"".join(path.read_bytes() for path in runs_of(outcome)[0].rglob("*.*"))
    assert b"demo.csv" in stored
    assert b"secret-name" not in stored and tmp_path.name.encode() not in stored


def test_a_folder_from_a_newer_release_is_refused(run):
    manifest = run().paths["manifest.json"]
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 3}))
    with pytest.raises(InputError, match="newer reportgen"):
        run()
