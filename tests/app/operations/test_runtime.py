import json
import os
import pwd
import signal
import stat
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from settle.access.service import people
from settle.app.service import installation
from settle.app.service.server import running
from settle.audit.service.verification import verify_org
from settle.runtime import binaries
from settle.runtime.errors import Invalid
from tests.support.live import eventually, live_server, settle

linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def descendants(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for task in tasks for child in task.read_text().split()]
    return children + [descendant for child in children for descendant in descendants(child)]


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def stop_with(server, how):
    """Gives its exit status, once all that it started has ended too."""
    started = descendants(server.process.pid)
    assert len(started) >= 4
    server.process.send_signal(how)
    status = server.process.wait(120)
    eventually(lambda: not any(map(alive, started)))
    return status


def set_up_the_first_organisation(server):
    assert "set up your organization" in server.process.stdout.readline()
    form = {"token": server.process.stdout.readline().strip().partition("#")[2], "email": "dana@larkspur.example"}
    form |= {"password": "quince ladder seventeen", "organisation": {"name": "Larkspur", "currency": "EUR"}}
    wrong = form | {"organisation": form["organisation"] | {"timezone": "Nowhere"}}
    answers = (server.client.post("/v1/auth/links/redeem", json=answer) for answer in (wrong, form, form))
    assert [answer.status_code for answer in answers] == [422, 204, 404]
    return server.client.get("/v1/me").json()


@linux
def test_a_new_server_is_set_up_by_its_link_and_nothing_outlives_it_when_it_is_killed(tmp_path):
    with live_server(data=tmp_path, workers=1) as server:
        me = set_up_the_first_organisation(server)
        assert (me["member"]["role"], me["organisation"]["currency"]) == ("owner", "EUR")
        assert stop_with(server, signal.SIGKILL) == -signal.SIGKILL
    assert me["organisation"]["id"] in settle("org", "list", "--data", tmp_path).stdout


@linux
def test_commands_work_with_no_server_running_and_nothing_outlives_one_that_is_stopped(tmp_path):
    org = json.loads(settle("org", "create", "Larkspur", "--data", tmp_path, "--json").stdout)
    assert "/link#" in settle("user", "add", "dana@larkspur.example", "--role", "auditor", "--data", tmp_path).stdout
    assert not (tmp_path / "pg" / "postmaster.pid").exists()
    with live_server(data=tmp_path, workers=1) as server:
        assert stop_with(server, signal.SIGINT) == 0
    made = settle("user", "token", "dana@larkspur.example", "--scope", "assistant", "--data", tmp_path)
    assert made.stdout.startswith(f"stl_{org['id'][4:]}_")


def test_a_second_server_on_the_folder_or_the_port_is_refused(live, tmp_path):
    second = settle("serve", "--data", live.data, "--port", "0")
    assert second.returncode == 1 and f"already serving {live.data}" in second.stderr
    assert "Give another --port" in settle("serve", "--data", tmp_path, "--port", live.url.rpartition(":")[2]).stderr
    assert live.client.get("/health/ready").is_success


@pytest.mark.parametrize(
    "name", ["SETTLE_PUBLIC_URL", "SETTLE_PRIVATE_NETWORKS", "SETTLE_OIDC_ISSUER", "SETTLE_SMTP_URL"]
)
def test_a_mistyped_setting_stops_the_start_and_is_named(name, monkeypatch, tmp_path):
    monkeypatch.setenv(name, "settle.example")
    with pytest.raises(Invalid, match=name), running(tmp_path, "127.0.0.1", 0, workers=1):
        pass


@linux
def test_the_only_port_open_is_the_apis_on_loopback(live):
    """Read from the kernel's own tables."""
    rows = [line.split() for kind in ("tcp", "tcp6") for line in Path(f"/proc/net/{kind}").read_text().splitlines()[1:]]
    listening = {f"socket:[{row[9]}]": row[1] for row in rows if row[3] == "0A"}
    held = {fd for pid in descendants(live.process.pid) for fd in files_of(pid)}
    port = int(live.url.rpartition(":")[2])
    assert {address for name, address in listening.items() if name in held} == {f"0100007F:{port:04X}"}
    with psycopg.connect(live.endpoints.migration_url) as connection:
        assert connection.execute("SHOW listen_addresses").fetchone() == ("",)
    folders = [conninfo_to_dict(live.endpoints.database_url)["host"], Path(live.endpoints.redis_url[7:]).parent]
    assert {stat.S_IMODE(os.stat(path).st_mode) for path in [*folders, live.data / "keys"]} == {0o700}
    with pytest.raises(psycopg.OperationalError, match="password"):
        psycopg.connect(make_conninfo(live.endpoints.database_url, user="settle"))


def files_of(pid):
    try:
        return [os.readlink(fd) for fd in Path(f"/proc/{pid}/fd").iterdir()]
    except OSError:
        return []


@linux
@pytest.mark.skipif(os.geteuid() != 0, reason="every other test here is already running as an ordinary user")
def test_an_ordinary_user_can_run_the_servers():
    """It imports first and then gives up root, because this checkout and its Python may be closed to others."""
    script = """if True:
        import os, pathlib, sys, tempfile, psycopg, encodings.idna
        from settle.runtime import embedded
        os.setgroups([]); os.setgid(int(sys.argv[2])); os.setuid(int(sys.argv[1]))
        with tempfile.TemporaryDirectory(dir="/tmp") as data, embedded.postgres(pathlib.Path(data)) as (_, url, _):
            print(psycopg.connect(url).execute("SELECT current_user").fetchone()[0])"""
    user = pwd.getpwnam("daemon")
    command = [sys.executable, "-c", script, str(user.pw_uid), str(user.pw_gid)]
    done = subprocess.run(command, capture_output=True, text=True, cwd="/", env={"PATH": "/usr/bin:/bin"})
    assert done.stdout == "settle_app\n", done.stderr


def test_the_fetched_postgresql_takes_the_schema(monkeypatch, tmp_path):
    monkeypatch.setenv("SETTLE_DATA", str(tmp_path))
    monkeypatch.setenv("SETTLE_PUBLIC_URL", "")
    monkeypatch.setattr(binaries, "OLDEST_POSTGRES", 99)  # so that none on this machine will do
    with installation.opened(tmp_path) as database:
        assert verify_org(database, people.create_org(database, "Larkspur", "USD")[0].id).ok
    assert (tmp_path / "pg" / "PG_VERSION").read_text().strip() == str(binaries.FETCHED_POSTGRES)
