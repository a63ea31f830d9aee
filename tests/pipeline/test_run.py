from contextlib import suppress
from datetime import timedelta
from typing import ClassVar

import psycopg
import pytest
from psycopg.errors import CheckViolation

from settle.books.concessions import GiveCredit
from settle.books.decisions import Decision, Proposal
from settle.books.receivables import Invoice, Payment
from settle.books.work import Need, raise_needs
from settle.pipeline import executor, jobs
from settle.pipeline import run as pipeline
from settle.pipeline.run import Paused, Run
from settle.runtime.errors import Conflict, Unavailable
from settle.store import jobs as job_store
from settle.store import writer


class Poisoned(GiveCredit, frozen=True, kw_only=True):
    name: ClassVar[str] = "poisoned"

    def execute(self, books, decision):
        raise ZeroDivisionError


@pytest.fixture
def invoice_id(org):
    org.invoice("A-1", "alder", 1_000_00)
    return org.one("invoices", "A-1")["id"]


def credits(invoice_id, count, **fields):
    return [Proposal(action=GiveCredit(invoice_id=invoice_id, amount=1), origin="rules", **fields)] * count


def test_one_poisoned_case_is_set_aside_and_blocks_no_other(org, invoice_id):
    poisoned = Proposal(action=Poisoned(invoice_id=invoice_id, amount=1), origin="rules")
    for _ in range(2):
        assert len(Run(org.database, org.id).submit([*credits(invoice_id, 2), poisoned, *credits(invoice_id, 3)])) == 5
    assert org.open_amount("A-1") == 1_000_00 - 10 and len(org.work("fault")) == 1


def test_the_kill_switch_stops_a_run_between_batches(org, invoice_id, monkeypatch):
    monkeypatch.setattr(pipeline, "BATCH", 2)

    class PausedMidway(Run):
        def writing(self, *meanwhile):
            if self.tally:
                org.settings(paused=True)
            return super().writing(*meanwhile)

    with pytest.raises(Paused):
        PausedMidway(org.database, org.id).submit(credits(invoice_id, 6))
    assert org.open_amount("A-1") == 1_000_00 - 2


def test_a_failure_in_working_out_the_next_batch_undoes_nothing_and_is_blamed_on_no_case(org, invoice_id, monkeypatch):
    monkeypatch.setattr(pipeline, "BATCH", 2)

    def proposals():
        yield from credits(invoice_id, 3)
        raise LookupError("in the second batch")

    with pytest.raises(LookupError):
        Run(org.database, org.id).in_batches(proposals(), executor.submit, str)
    assert org.open_amount("A-1") == 1_000_00 - 2 and org.work("fault") == []


def test_a_snapshot_that_is_kept_apart_puts_no_old_version_back(org, invoice_id):
    run = Run(org.database, org.id)
    with run.reading() as snapshot:
        run.keep_apart(snapshot)
        run.submit(credits(invoice_id, 1))
        assert snapshot.get(Invoice, invoice_id).open_amount == 1_000_00
        run.submit(credits(invoice_id, 1))
    assert org.open_amount("A-1") == 1_000_00 - 2 and org.work("fault") == []


def test_shadow_mode_records_once_and_the_deed_follows_a_change_of_mode(org, invoice_id):
    org.settings(mode="shadow")
    made = Run(org.database, org.id).submit(credits(invoice_id, 2, key="k"))
    assert [decision.status for decision in made] == ["shadow"] and org.open_amount("A-1") == 1_000_00
    org.settings(mode="autonomous")
    for statuses in (["executed"], []):
        assert [
            decision.status for decision in Run(org.database, org.id).submit(credits(invoice_id, 1, key="k"))
        ] == statuses


def test_a_dead_workers_job_is_taken_back_and_its_lane_waits_until_then(org, monkeypatch):
    first, second = (org.post("/runs", as_of=day)["id"] for day in ("2026-03-02", "2026-03-03"))
    with monkeypatch.context() as patch, org.session() as session:
        patch.setattr(job_store, "LEASE", timedelta(0))
        assert job_store.claim(session).id == first
    assert not jobs.work(org.database, org.id)
    jobs.sweep(org.database)
    org.settle()
    assert [org.get(f"/runs/{run_id}")["result"]["as_of"] for run_id in (first, second)] == ["2026-03-02", "2026-03-03"]


def test_a_sandboxs_clock_never_goes_back_and_a_real_one_never_moves(org, found):
    for company in (org, found(today=None)):
        assert company.request("POST", "/runs", json={"as_of": "2026-02-01"}).status_code == 409


def test_a_real_organisation_applies_cash_with_nobody_asking(found):
    org = found(today=None)
    org.customer("alder", "Alderwood Machine Works Inc")
    org.invoice("INV-7301", "alder", 812_44, due=org.today)
    org.payment("p", 812_44, "ALDERWOOD MACHINE WORKS", "INV-7301")
    org.settle()
    assert org.applied("p") == {"INV-7301": 812_44}


def test_the_schedule_gives_a_real_organisation_one_verification_a_day_and_a_sandbox_none(org, found):
    real = found(today=None)
    for _ in range(2):
        jobs.keep_schedule(org.database)
        real.settle()
        org.settle()
    assert [len(office.all("verifications")) for office in (real, org)] == [1, 0]
    assert [checkpoint["cause"] for checkpoint in real.all("audit/checkpoints")] == ["daily"]


def test_raising_the_same_need_again_writes_nothing(org):
    lengths = []
    for _ in range(2):
        with org.writing() as books:
            books.event("case.reviewed")
            raise_needs(books, [Need(kind="test", key="k", title="Look", data={"choices": ("a", "b")})])
        lengths.append(org.verify().events)
    assert lengths[0] == lengths[1]


def test_a_run_sees_what_a_person_did_between_its_transactions(org, invoice_id):
    run = Run(org.database, org.id)
    run.submit(credits(invoice_id, 1))
    org.propose("credit_note", "A-1", 10)
    with run.reading() as earlier:
        run.submit(credits(invoice_id, 1))
        earlier.find(Invoice)
    run.submit(credits(invoice_id, 1))
    assert org.open_amount("A-1") == 1_000_00 - 13


def test_a_job_that_no_worker_is_free_for_is_taken_by_a_spare_thread(org):
    org.database.wakeups.queue.empty()
    run_id = org.post("/runs")["id"]
    assert not jobs.work_overdue_job(org.database, timedelta(hours=1))
    assert jobs.work_overdue_job(org.database, timedelta(0))
    assert org.get(f"/runs/{run_id}")["status"] == "done"


def test_a_batch_that_is_sent_in_lots_is_still_all_or_nothing(org, invoice_id, monkeypatch):
    monkeypatch.setattr(writer, "ROWS_AT_A_TIME", 5)
    before = org.verify().events
    with pytest.raises(CheckViolation), Run(org.database, org.id).writing() as books:
        executor.submit(books, credits(invoice_id, 6))
        books.event("invoice.spoiled")
        books.update(books.get(Invoice, invoice_id), amount=-1)
        executor.submit(books, credits(invoice_id, 6))
    assert org.open_amount("A-1") == 1_000_00 and org.verify().events == before
    assert len(Run(org.database, org.id).submit(credits(invoice_id, 12))) == 12
    assert org.open_amount("A-1") == 1_000_00 - 12


def test_a_step_that_fails_is_shown_to_a_person_and_only_the_chasing_waits(org, monkeypatch):
    def unreadable(run):
        raise ZeroDivisionError

    org.invoice("A-1", "alder", 1_000_00)
    org.invoice("B-1", "birch", 700_00, issued_on="2026-01-01", due_on="2026-01-31")
    org.payment("p", 1_000_00, "ALDERWOOD MACHINE", "A-1")
    with monkeypatch.context() as patch:
        with_a_fault = [pipeline.stage("messages")(unreadable), *pipeline.stages()]
        patch.setattr(pipeline, "stages", lambda: with_a_fault)
        started = org.post("/runs")
        org.settle()
    assert "messages step failed" in org.get(f"/runs/{started['id']}")["error"]
    assert org.open_amount("A-1") == 0 and len(org.work("fault")) == 1 and not org.all("outbox", kind="reminder")
    org.run()
    assert org.all("outbox", kind="reminder")


def test_a_step_that_goes_on_failing_is_shown_again_after_it_was_dismissed(org, monkeypatch):
    monkeypatch.setattr(pipeline, "stages", lambda: [pipeline.stage("messages")(lambda run: 1 / 0)])

    def shown_after_a_run(day):
        org.wait("runs", org.post("/runs", as_of=day)["id"])
        return org.work("fault")

    (item,) = shown_after_a_run("2026-03-01")
    org.post(f"/work-items/{item['id']}/dismiss", reason="Seen")
    assert shown_after_a_run("2026-03-01") == []
    assert len(shown_after_a_run("2026-03-02")) == len(shown_after_a_run("2026-03-03")) == 1


def test_a_write_that_was_given_up_is_not_committed_by_a_caller_who_goes_on(org, invoice_id, monkeypatch):
    monkeypatch.setattr(writer, "ROWS_AT_A_TIME", 5)
    with pytest.raises(RuntimeError, match="failed"), org.session() as session, suppress(Conflict):  # noqa: SIM117
        with executor.writing(session, "agent") as books:
            executor.submit(books, credits(invoice_id, 6))
            raise Conflict("No.")
    with pytest.raises(RuntimeError, match="failed"), org.session() as session, suppress(psycopg.DataError):
        session.execute("SELECT 1 / 0")
    assert org.open_amount("A-1") == 1_000_00


def test_a_connection_lost_in_mid_batch_writes_nothing_and_the_next_try_works(org, invoice_id, monkeypatch, endpoints):
    monkeypatch.setattr(writer, "ROWS_AT_A_TIME", 5)
    with pytest.raises(Unavailable), Run(org.database, org.id).writing() as books:
        executor.submit(books, credits(invoice_id, 6))
        with psycopg.connect(endpoints.migration_url) as owner:
            owner.execute("SELECT pg_terminate_backend(%s, 5000)", [books.connection.info.backend_pid])
        executor.submit(books, credits(invoice_id, 6))
    Run(org.database, org.id).submit(credits(invoice_id, 12))
    assert org.open_amount("A-1") == 1_000_00 - 12


def test_a_run_sees_the_first_record_of_a_kind_whoever_writes_it(org, invoice_id):
    run = Run(org.database, org.id)
    assert {"credit_notes", "payments"} <= run.empty_tables and "invoices" not in run.empty_tables
    run.submit(credits(invoice_id, 1))
    with run.reading() as session:
        assert len(session.find(Decision)) == 1 and session.find(Payment) == []
    org.payment("p", 5_00)
    with run.reading() as session:
        assert len(session.find(Payment)) == 1
