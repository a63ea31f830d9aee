"""What the compose file runs, as processes: two APIs and two workers, on servers that are not Settle's own."""

import copy
import itertools
import json
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx
import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from standardwebhooks import Webhook

from settle.runtime import embedded
from tests.app.operations.cluster import cluster, owned_database
from tests.support.company import Company
from tests.support.live import SETTLE, environment, eventually, settle
from tests.support.loopback import Receiver, serving


class Site:
    def __init__(self, stack, folder, env):
        self.stack, self.folder, self.env, self.processes = stack, folder, env, []

    def start(self, *arguments):
        log = self.stack.enter_context((self.folder / f"{len(self.processes)}.log").open("w"))
        env = environment(self.env | {"SETTLE_MIGRATION_URL": ""})
        process = subprocess.Popen([*SETTLE, *arguments], env=env, stdout=subprocess.PIPE, stderr=log, text=True)
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        self.processes.append(process)
        return process

    def client(self, api):
        url = re.search(r"http://\S+", api.stdout.readline())[0]
        return self.stack.enter_context(httpx.Client(base_url=url, timeout=120, trust_env=False))

    def found(self, client):
        made = settle("org", "create", "Larkspur", "--sandbox", "--today", "2026-03-01", "--json", env=self.env)
        org = Company()
        org.id, org.token = (json.loads(made.stdout)[key] for key in ("id", "token"))
        org.client, org.has_workers, org.currency, org.today = client, True, "USD", "2026-03-01"
        return org

    def logged(self):
        return [json.loads(line) for log in self.folder.glob("*.log") for line in log.read_text().splitlines()]


@pytest.fixture
def site(request, tmp_path):
    with ExitStack() as stack:
        superuser_url = stack.enter_context(cluster())
        (tmp_path / "redis").mkdir()
        env = {"SETTLE_REDIS_URL": stack.enter_context(embedded.redis(tmp_path / "redis"))[1]}
        env |= {"SETTLE_DATA": str(tmp_path / "data"), "SETTLE_PRIVATE_NETWORKS": "127.0.0.1/32"}
        if request.param == "one owner":
            env["SETTLE_DATABASE_URL"] = owned_database(superuser_url)
        else:
            with psycopg.connect(superuser_url, autocommit=True) as connection:
                connection.execute("CREATE ROLE settle_app LOGIN PASSWORD 'for-this-test'")
            env["SETTLE_DATABASE_URL"] = make_conninfo(superuser_url, user="settle_app", password="for-this-test")
            env["SETTLE_MIGRATION_URL"] = superuser_url
        yield Site(stack, tmp_path, env)


@pytest.mark.parametrize("site", ["one owner"], indirect=True)
def test_two_apis_and_two_workers_keep_one_set_of_books(site):
    assert settle("migrate", env=site.env).returncode == 0
    apis = [site.start("api", "--port", "0") for _ in range(2)]
    workers = [site.start("worker", "--heartbeat", site.folder / f"beat{number}") for number in range(2)]
    org, receiver = site.found(site.client(apis[0])), Receiver()
    through_second, stranger = copy.copy(org), site.found(org.client)
    through_second.client = site.client(apis[1])
    port = site.stack.enter_context(serving(receiver))
    secret = org.post("/webhooks", url=f"http://127.0.0.1:{port}/", topics=["invoices"])["secret"]
    org.customer("alder", "Alderwood Machine Works Inc")

    def load(number):
        (org, through_second)[number % 2].invoice(f"INV-2041{number}", "alder", 100_00 + number)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(load, range(8)))
    through_second.run()
    assert len(org.all("invoices")) == 8 and stranger.all("invoices") == []
    assert org.wait("verifications", through_second.post("/verifications")["id"])["ok"]
    resume_the_change_feed_on_each_api_in_turn(org, through_second)
    resume_the_live_feed_on_the_other_api_until_removed(org, through_second)
    eventually(lambda: len(receiver.received) >= 8 and len(list(site.folder.glob("beat*"))) == 2)
    for process in apis + workers:
        process.terminate()
    assert [process.wait(60) in (0, -15) for process in apis + workers] == [True] * 4
    numbers = [Webhook(secret).verify(body, headers)["seq"] for headers, body in receiver.received]
    assert numbers == sorted(set(numbers))
    assert {entry["level"] for entry in site.logged()} == {"info"}


@contextmanager
def live_feed(member, **headers):
    """Gives its lines as they come."""
    headers |= {"Authorization": f"Bearer {member.token}", "Accept": "text/event-stream"}
    with member.client.stream("GET", "/v1/feed", headers=headers) as reply:
        yield reply.iter_lines()


def resume_the_change_feed_on_each_api_in_turn(org, through_second):
    seen, page = [], {"more": True, "cursor": ""}
    apis = itertools.cycle([org, through_second])
    while page["more"]:
        page = next(apis).get("/changes", cursor=page["cursor"], limit=4)
        seen += [event["seq"] for event in page["items"]]
    assert seen == list(range(1, page["after"] + 1))


def resume_the_live_feed_on_the_other_api_until_removed(org, through_second):
    erp, reader = org.post("/members", email="erp@larkspur.example", role="integration")["member"], copy.copy(org)
    reader.token = org.post("/tokens", name="Reader", member_id=erp["id"])["secret"]
    org.propose("credit_note", "INV-20410", 1_00)
    with live_feed(reader) as lines:
        place = next(line for line, then in itertools.pairwise(lines) if then == "event: changed").removeprefix("id: ")
    org.propose("credit_note", "INV-20410", 2_00)
    reader.client = through_second.client
    with live_feed(reader, **{"Last-Event-ID": place}) as lines:
        assert "$2.00" in next(line for line in lines if "Credit" in line)
        org.post(f"/members/{erp['id']}/remove")
        org.propose("credit_note", "INV-20410", 3_00)
        assert [line for line in lines if "Credit" in line] == []


@pytest.mark.parametrize("site", ["two roles"], indirect=True)
def test_an_api_behind_a_tls_proxy_from_its_start_to_its_stop(site, tmp_path):
    assert "settle migrate" in settle("api", "--port", "0", env=site.env).stderr
    settle("migrate", env=site.env)
    site.env["SETTLE_PUBLIC_URL"] = "https://settle.example"
    api = site.start("api", "--port", "0")
    org = site.found(site.client(api))
    assert (
        "does not hold this database's keys" in settle("worker", env=site.env | {"SETTLE_DATA": tmp_path / "x"}).stderr
    )

    link = org.post("/members", email="dana@larkspur.example", role="auditor")["link"]
    assert link.startswith("https://settle.example/link#")
    proxied = {"X-Forwarded-For": "192.0.2.9", "X-Forwarded-Proto": "https", "Origin": "https://settle.example"}
    body = {"token": link.partition("#")[2], "password": "quince ladder seventeen"}
    joined = org.client.post("/v1/auth/links/redeem", json=body, headers=proxied)
    assert "Secure" in joined.headers["set-cookie"] and "max-age" in joined.headers["strict-transport-security"]
    assert [entry["client"] for entry in site.logged() if entry["operation"] == "redeem_link"] == ["192.0.2.9"]

    with psycopg.connect(site.env["SETTLE_MIGRATION_URL"]) as holder, ThreadPoolExecutor() as pool:
        holder.execute("SELECT FROM chains FOR UPDATE")
        in_hand = pool.submit(org.customer, "alder", "Alderwood Machine Works Inc")
        eventually(lambda: holder.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount)
        api.terminate()
        time.sleep(0.3)
        holder.rollback()
        assert in_hand.result()  # asked to stop, it finished the request in hand
    api.wait(60)
