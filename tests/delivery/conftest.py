"""A mail server and a webhook on loopback, which keep what they are sent."""

import asyncio
import json
import threading
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from aiosmtpd.smtp import SMTP, AuthResult

import reportgen
from tests.support import monthly_frame, write_project

PASSWORD = "p@ss:w/rd&9"


class Mail:
    def __init__(self):
        self.got, self.refused, self.passwords = [], set(), {PASSWORD}
        self.on_message = lambda: None

    def url(self, to="ann@example.org", login=""):
        return f"mailto://{login}127.0.0.1:{self.port}?from=reports@example.org&mode=insecure&to={to}"

    @property
    def readers(self):
        return [address for addresses, _ in self.got for address in addresses]

    def log_in(self, server, session, envelope, mechanism, login):
        return AuthResult(success=login.password.decode() in self.passwords, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.got.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        self.on_message()
        return "250 OK"


class Hook(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Posted)
        self.got, self.down, self.paths = [], False, []

    def url(self, path="hook", scheme="json"):
        return f"{scheme}://127.0.0.1:{self.server_port}/{path}"

    @property
    def titles(self):
        return [message["title"] for message in self.got]


class Posted(BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        if not self.server.down:
            self.server.got.append(json.loads(content))
            self.server.paths.append(self.path)
        self.send_response(503 if self.server.down else 200)
        self.end_headers()
        self.wfile.write(self.path.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def _no_pause_between_messages(monkeypatch):
    monkeypatch.setattr("apprise.URLBase.throttle", lambda *_, **__: None)


@pytest.fixture
def mail():
    mail, loop = Mail(), asyncio.new_event_loop()
    options = {"hostname": "localhost", "authenticator": mail.log_in, "auth_require_tls": False, "loop": loop}
    server = loop.run_until_complete(loop.create_server(lambda: SMTP(mail, **options), "127.0.0.1", 0))
    mail.port = server.sockets[0].getsockname()[1]
    (thread := threading.Thread(target=loop.run_forever)).start()
    yield mail
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    server.close()
    loop.run_until_complete(asyncio.sleep(0.01))
    loop.close()


@pytest.fixture
def hook():
    with Hook() as hook:
        threading.Thread(target=hook.serve_forever, args=[0.005]).start()
        yield hook
        hook.shutdown()


@pytest.fixture
def project(tmp_path):
    """A config whose data has so many months, the last of which reaches the threshold if `alarm`."""

    def project(*to, months=5, alarm=False, when="always", **blocks):
        frame = monthly_frame(months).assign(cases=lambda frame: 100 + frame.index % 3)
        frame.loc[months - 1, "cases"] += 4 * alarm
        blocks = {"analysis": {"threshold": 104}, "deliver": {"to": to, "when": when}} | blocks
        return write_project(tmp_path, frame, **blocks)

    return project


@pytest.fixture
def run(project, tmp_path):
    def run(*to, force=False, offline=False, **settings):
        return reportgen.run(project(*to, **settings), tmp_path / "out", jobs=1, force=force, offline=offline)

    return run
