import logging
import os
import re
import signal
import subprocess
import sys
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

import reportgen
from reportgen import InputError, RunError
from tests.delivery.conftest import PASSWORD
from tests.support import command, weekly_frame, write_project

TOKEN = "T0KEN5ecret"


def stored(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).decode(errors="ignore")


def test_page_one_goes_out_once_with_its_pdf_and_the_users_text_stays_text(run, mail, hook, cli, project):
    title = "<b>Ärger</b> & *co* =?utf-8?q?x?= \\n :smile:\nBcc: eve@example.org"
    settings = {"title": title, "alarm": True, "report": {"formats": "pdf", "sections": []}}
    to = mail.url(), hook.url(), hook.url(TOKEN, "gotify")
    config = project(*to, **settings)
    assert "`deliver` has 3 addresses. Nothing was sent" in cli("check", config).output
    assert cli("run", config, "--offline", "--out", "out").exit_code == 0
    assert cli("reproduce", "out/demo").exit_code == 0 and not mail.got and not hook.got
    outcome = run(*to, **settings)
    assert (outcome.changed, outcome.exit_code, len(outcome.sent)) == (False, 0, 3)
    text, pdf = outcome.paths["summary.txt"].read_text("utf-8"), outcome.paths["report.pdf"].read_bytes()
    ((readers, letter),), (posted, plain) = mail.got, hook.got
    subject = f"No comparison yet, Action threshold reached: {' '.join(title.split())} · May 2015"
    assert letter["Subject"].startswith(subject) and letter["Subject"] == posted["title"] == plain["title"]
    assert readers == ["ann@example.org"] and letter.get_body().get_content_type() == "text/plain"
    assert letter.get_body().get_content().split() == posted["message"].split() == text.split()
    (attached,) = letter.iter_attachments()
    assert (attached.get_filename(), attached.get_content_type()) == ("demo.pdf", "application/pdf")
    assert attached.get_content() == b64decode(posted["attachments"][0]["base64"]) == pdf
    assert plain["message"].split() == text.split()  # This service takes no attachment.
    assert not run(*to, **settings).sent and not run(*to, force=True, **settings).sent


def test_only_those_who_lack_the_report_get_it_and_editing_the_recipients_makes_no_new_one(run, mail, hook):
    mail.refused, hook.down = {"bob@example.org"}, True
    letters = mail.url("ann@example.org,bob@example.org&cc=cy@example.org")
    first = run(hook.url(), letters)
    assert first.exit_code == 3 and mail.readers == ["ann@example.org", "cy@example.org"]
    assert "recipient 1 (json://…) failed" in first.attention[0] and "HTTP 503" in first.attention[0]
    assert "Address 2 of 3" in first.attention[1]
    assert run(hook.url(), letters).exit_code == 3 and len(mail.got) == 2
    mail.refused, hook.down = set(), False
    later = run(letters.replace("to=", "to=dee@example.org,"), hook.url("other"), hook.url())
    assert (later.exit_code, later.changed) == (0, False)
    assert sorted(mail.readers) == [f"{name}@example.org" for name in ("ann", "bob", "cy", "dee")]
    assert hook.paths == ["/other", "/hook"]


def test_an_owed_alert_outlives_newer_reports_and_keep_runs_but_a_calm_report_does_not(run, hook):
    hook.down, settings = True, {"report": {"formats": "html", "sections": [], "keep_runs": 1}}
    run(hook.url(), months=4, **settings)
    page = run(hook.url(), months=5, alarm=True, **settings).paths["report.html"].read_bytes()
    hook.down = False
    outcome = run(hook.url(), hook.url("new"), months=6, **settings)
    assert hook.paths == ["/hook", "/hook", "/new"]
    assert [title.startswith("Late · ") and "May 2015" in title for title in hook.titles] == [True, False, False]
    assert b64decode(hook.got[0]["attachments"][0]["base64"]) == page and "June 2015" in hook.titles[1]
    assert len(list((outcome.folder / ".delivery").glob("*.html"))) == 1


def test_when_alert_sends_a_threshold_and_stale_data_but_nothing_calm(run, hook):
    assert not run(hook.url(), when="alert").sent
    run(hook.url(), when="alert", months=6, alarm=True)
    run(hook.url(), when="alert", months=7)
    assert run(hook.url(), when="alert", months=7, source={"stale_after": "1 day"}).exit_code == 3
    assert [title.partition(":")[0] for title in hook.titles] == [
        "No comparison yet, Action threshold reached",
        "Needs attention · Out of date",
    ]


def test_a_bulletin_is_one_message_and_an_alert_if_any_group_is(tmp_path, hook):
    frame, deliver = weekly_frame(5, "ab"), {"to": hook.url(), "when": "alert"}
    for limit in (1000, frame.cases[-2:].max()):
        blocks = {"series": {"by": "site"}, "analysis": {"threshold": int(limit)}, "deliver": deliver}
        outcome = reportgen.run(write_project(tmp_path, frame, **blocks), tmp_path / "out", jobs=1)
    (message,) = hook.got
    assert "threshold" in message["title"].lower()
    assert message["message"].split() == outcome.paths["summary.txt"].read_text("utf-8").split()


def test_a_failure_is_sent_once_even_before_there_is_a_folder_and_again_after_a_good_run(run, hook):
    def fail(when="alert", **blocks):
        with pytest.raises(InputError) as raised:
            run(hook.url(), when=when, **blocks)
        return str(raised.value)

    missing = {"source": {"csv": "gone.csv"}}
    fail("always", **missing), fail(offline=True, **missing)
    said = [fail(**missing), fail(**missing), fail(reprot={}), fail(**missing)]
    assert hook.titles == ["Run failed: demo"] * 2
    assert said[0] in hook.got[0]["message"] and said[2] in hook.got[1]["message"]
    run(hook.url(), when="alert")
    fail(**missing)
    assert len(hook.got) == 3


def test_a_failing_run_still_sends_what_is_owed(run, hook):
    hook.down = True
    run(hook.url())
    hook.down = False
    with pytest.raises(InputError):
        run(hook.url(), source={"csv": "gone.csv"})
    assert len(hook.got) == 1 and "May 2015" in hook.titles[0]


def test_a_folder_that_cannot_be_written_or_is_anothers_sends_only_the_failure(run, hook, tmp_path):
    (tmp_path / "out").write_text("a file")
    with pytest.raises(RunError, match="Cannot write"):
        run(hook.url(), when="alert")
    (tmp_path / "out").unlink()
    run(hook.url("owner"), alarm=True)
    other = write_project(tmp_path / "other", weekly_frame(5), deliver={"to": hook.url(), "when": "alert"})
    for _ in range(2):
        with pytest.raises(InputError, match="holds the reports of"):
            reportgen.run(other, tmp_path / "out")
        run(hook.url("owner"), alarm=True)
    assert hook.paths == ["/hook", "/owner", "/hook"] and hook.titles[::2] == ["Run failed: demo"] * 2


def test_an_unset_variable_stops_nobody_else_and_loses_no_alert(run, hook, monkeypatch, cli, project):
    to = "${REPORT_HOOK}", hook.url("other")
    (problem,) = run(*to, when="alert", alarm=True).attention
    assert "needs the environment variable REPORT_HOOK" in problem and hook.paths == ["/other"]
    assert cli("check", project(*to)).exit_code == 2
    monkeypatch.setenv("REPORT_HOOK", "jsno://typo")
    assert "Apprise cannot read" in run(*to, when="alert", months=6).attention[0]
    monkeypatch.setenv("REPORT_HOOK", hook.url())
    assert run(*to, when="alert", months=6).exit_code == 0
    assert hook.paths == ["/other", "/hook"] and hook.titles[1] == f"Late · {hook.titles[0]}"


@pytest.mark.filterwarnings("ignore:.*login_data:DeprecationWarning")
def test_no_secret_is_stored_or_logged_and_a_new_password_is_no_new_recipient(
    run, mail, hook, monkeypatch, caplog, tmp_path
):
    caplog.set_level(1)
    caplog.set_level(100, "mail.log")  # The server's own.
    caplog.handler.setLevel(1)
    to = mail.url(login="me:${MAIL_PASSWORD}@"), hook.url(f"{TOKEN}?+Key={TOKEN}"), f"nonesuch://{TOKEN}/{TOKEN}"
    monkeypatch.setenv("MAIL_PASSWORD", "wr0ng-one")
    hook.down = True
    said = run(*to).attention
    assert "SMTPAuthenticationError" in said[0] and len(said) == 3
    hook.down, mail.passwords = False, {PASSWORD, "r0tated"}
    for password in sorted(mail.passwords):
        monkeypatch.setenv("MAIL_PASSWORD", password)
        said += run(*to).attention
    assert len(mail.got) == len(hook.got) == 1
    seen = f"{said} {caplog.text} {stored(tmp_path / 'out')}".lower()
    for secret in (TOKEN, "wr0ng", "r0tated", PASSWORD, "example.org", "127.0.0.1"):
        assert secret.lower() not in seen
    logging.getLogger("apprise").warning("The caller's own")
    assert "The caller's own" in caplog.text


@pytest.mark.parametrize(
    "block", ["URL", "[URL]", "{URL: x}", "{to: [{URL: x}]}", "{to: URL, when: URL}", f"{{to: [{TOKEN}]}}"]
)
def test_an_error_in_the_block_quotes_no_url(block, cli, tmp_path):
    url = f'"slack://{TOKEN}/{TOKEN}"'
    (tmp_path / "a.yaml").write_text(f"source: {{csv: a.csv}}\ndeliver: {block.replace('URL', url)}")
    result = cli("run", "a.yaml")
    assert result.exit_code == 2 and "a.yaml:2: `deliver`" in result.output and TOKEN not in result.output


def test_a_recipient_typed_in_the_wrong_place_is_not_quoted(cli):
    result = cli("run", "a.yaml", "--set", f"slack://{TOKEN}/{TOKEN}")
    assert "KEY=VALUE" in result.output and TOKEN not in result.output


def test_init_writes_a_variable_in_place_of_a_recipient(cli, project, tmp_path):
    project()
    result = cli("init", "demo.csv", "-o", "new.yaml", "--set", f"deliver.to=json://127.0.0.1:9/{TOKEN}")
    written = (tmp_path / "new.yaml").read_text()
    assert "to: ${REPORTGEN_RECIPIENT_1}" in written and "REPORTGEN_RECIPIENT_1" in result.output
    assert TOKEN not in written + result.output


def test_runs_at_once_send_one_message(project, hook, tmp_path):
    config = project(hook.url())
    with ThreadPoolExecutor(3) as threads:
        outcomes = list(threads.map(lambda _: reportgen.run(config, tmp_path / "out", jobs=1), range(3)))
    assert len(hook.got) == 1 and [outcome.exit_code for outcome in outcomes] == [0, 0, 0]


def test_an_unchanged_run_with_nothing_owed_does_not_import_apprise(run, hook, tmp_path):
    run(hook.url())
    words = [sys.executable, "-X", "importtime", *command("run", "demo.yaml", "--out", "out")[1:]]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "reportgen.store.delivery.courier" in done.stderr
    assert " apprise" not in done.stderr and " numpy" not in done.stderr


def killed(config, out, steps):
    """Run until just before one of the changes to the disk, each of which comes before or after a message."""
    if child := os.fork():
        return os.WIFSIGNALED(os.waitpid(child, 0)[1])
    left = iter(range(steps))

    def dying(function):
        def step(source, target):
            # The copies at the folder's top are alike to delivery, and tests/runs/test_kills.py has them.
            if re.search(r"\.delivery|runs|manifest", str(target)) and next(left, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)
            return function(source, target)

        return step

    os.rename, os.replace = dying(os.rename), dying(os.replace)
    try:
        reportgen.run(config, out, jobs=1)
    finally:
        os._exit(0)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_kill_at_any_step_loses_no_alert_and_repeats_one_message_at_most(project, mail, hook, tmp_path):
    to = mail.url("ann@example.org,bob@example.org"), hook.url()
    settings, repeats = {"when": "alert", "report": {"keep_runs": 1}}, []
    reportgen.run(project(*to, **settings), tmp_path / "warm", jobs=1)
    for steps in count():
        mail.got.clear(), hook.paths.clear()
        out = tmp_path / str(steps)
        was_killed = killed(project(*to, alarm=True, **settings), out, steps)
        published = any(out.glob("demo/runs/*"))
        # The next report is calm, and prunes the run of the alert.
        assert reportgen.run(project(*to, months=6, **settings), out, jobs=1).exit_code == 0
        readers = [*mail.readers, *hook.paths]
        assert set(readers) == ({"ann@example.org", "bob@example.org", "/hook"} if published else set()), steps
        repeats.append(len(readers) - len(set(readers)))
        if not was_killed:
            break
    assert max(repeats) == 1 and sum(repeats) == 3 and steps > 7


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_kill_while_the_server_takes_a_message_repeats_only_that_one(project, mail, tmp_path):
    config = project(mail.url("ann@example.org,bob@example.org,cy@example.org"))
    if not (child := os.fork()):
        try:
            reportgen.run(config, tmp_path / "out", jobs=1)
        finally:
            os._exit(0)
    mail.on_message = lambda: len(mail.got) == 2 and os.kill(child, signal.SIGKILL)
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1])
    assert reportgen.run(config, tmp_path / "out", jobs=1).exit_code == 0
    assert [reader.partition("@")[0] for reader in mail.readers] == ["ann", "bob", "bob", "cy"]
