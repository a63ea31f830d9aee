"""The Claude path, through the real SDK to a strict fake."""

import json
import os

import pytest
from click.testing import CliRunner

from settle.agent.service import conversations
from settle.app.service import doctor
from settle.audit.verifier.live import LiveSource
from settle.cli import main
from settle.models import service as recorder
from settle.models.records import ModelCall
from settle.pipeline.run import Run
from settle.sim.replay import replay
from tests.collections.test_disputes import carrier
from tests.support.mail import chased, sent, write
from tests.support.models import KEY, Refusal, case_of, say, step, submit, turn_of, use

GERMAN = "Wir überweisen die Rechnung INV-7101 am 20. März."
CLEAR = "We will pay INV-7101 on March 20."
PROMISED = step("record_promise", "INV-7101", date="2026-03-20")


def turns(*replies):
    return lambda request: replies[turn_of(request)]


def decision(org):
    return next(decision for decision in org.all("decisions") if decision["message_id"])


def test_the_model_reads_what_the_rules_cannot_and_its_input_and_cost_are_kept(org, model):
    model.agent = turns(
        use("get_invoice", number="INV-7101"), say("Done."), submit(PROMISED | {"action": "Record_Promise"})
    )
    write(org, GERMAN)
    org.run("2026-03-12")
    made = decision(org)
    assert (made["action"], made["origin"]) == ("record_promise", "agent") and chased(org) == {"INV-7102"}
    assert [(usage["input_tokens"], usage["cost_microdollars"]) for usage in made["models"]] == [(1500, 8200)] * 3
    exchanges = org.get(f"/decisions/{made['id']}/provenance")["exchanges"]
    assert [json.loads(exchange["input"]) for exchange in exchanges] == model.requests
    assert case_of(model.requests[0])["total_open"] == "$2,030.50" and model.requests[0]["model"] == "claude-opus-5-5"
    assert org.get("/agent")["spent_this_month_microdollars"] == 24_600


def test_memory_search_finds_this_customers_verdicts_and_no_others(org, model):
    org.invoice("INV-7400", "birch", 90_00)
    for number in ("INV-7102", "INV-7400"):
        org.post(
            f"/approvals/{org.propose('write_off', number, 9_00)['approval_id']}/reject", reason="They always pay."
        )
    org.run()
    model.agent = turns(use("search_memory", query="write off"), submit(step("escalate")))
    write(org, GERMAN)
    org.run()
    found = model.requests[-1]["messages"][-1]["content"][0]["content"]
    assert "INV-7102" in found and "INV-7400" not in found


def test_low_confidence_waits_for_a_person(org, model):
    model.agent = turns(submit(PROMISED, confidence=40))
    write(org, GERMAN)
    org.run()
    assert (decision(org)["tier"], org.all("promises")) == (2, [])


def test_a_credit_that_only_the_model_saw_a_claim_for_needs_a_person(org, model):
    carrier(org, damaged=12)
    credit = step("credit_note", "INV-7101", amount="$300.00", dispute_kind="damaged")
    model.agent = turns(use("get_shipping", number="INV-7101"), submit(credit))
    write(org, "Zwölf Kartons aus INV-7101 kamen beschädigt an.")
    org.run()
    assert [(approval["action"], approval["amount"]) for approval in org.all("approvals")] == [("credit_note", 300_00)]
    assert org.open_amount("INV-7101") == 1_200_00


def fails(status, **headers):
    def answer(request):
        raise Refusal(status, "no", headers)

    return answer


@pytest.mark.parametrize(
    ("agent", "why"),
    [
        (fails(529), "HTTP 529"),
        (fails(429, **{"retry-after": "3600"}), "rate limit"),
        (turns({"content": [], "stop_reason": "refusal"}), "refused"),
        (turns([]), "empty"),
        (turns({"content": submit(PROMISED), "stop_reason": "max_tokens"}), "cut short"),
        (turns({"content": submit(PROMISED), "usage": {"input_tokens": -9}}), "impossible count"),
        (lambda request: use("get_payments"), "never came"),
        (turns(submit(PROMISED, evidence=["delivery:9"])), "evidence that it was not shown"),
        (turns(submit(PROMISED | {"invoices": ["INV-9"]})), "invoice that it was not shown"),
        (turns(submit(PROMISED | {"date": "2026-03-28"})), "not in the mail"),
        (turns(submit(step("credit_note", "INV-7101", amount="$300.00"))), "did not compute"),
        (turns(submit(step("wire_money"))), "schema"),
    ],
)
def test_whatever_goes_wrong_the_rules_take_the_clear_case(org, model, agent, why):
    model.agent = agent
    write(org, CLEAR)
    org.run()
    made = decision(org)
    assert (made["origin"], made["params"]["promised_on"]) == ("rules", "2026-03-20") and why in made["evidence"][-1][
        "text"
    ]


def test_a_decision_on_an_invoice_that_changed_meanwhile_is_rejected(org, model):
    def slowly(request):
        org.propose("credit_note", "INV-7101", 5_00)
        return submit(PROMISED)

    model.agent = slowly
    write(org, GERMAN)
    org.run()
    assert org.all("promises") == [] and "changed while" in decision(org)["evidence"][-1]["text"] and org.work("mail")


def test_an_outage_is_met_once_and_not_once_for_each_mail(org, model):
    model.agent = fails(500)
    for _ in range(20):
        write(org, GERMAN)
    org.run()
    assert len(model.requests) == recorder.SIDE_BY_SIDE and len(org.work("mail")) == 20


@pytest.mark.parametrize(
    ("budget", "calls_next_run"), [("SETTLE_MODEL_RUN_BUDGET", 1), ("SETTLE_MODEL_MONTH_BUDGET", 0)]
)
def test_a_spent_budget_leaves_the_rest_to_the_rules(org, model, monkeypatch, budget, calls_next_run):
    monkeypatch.setenv(budget, "0.25")
    model.agent = turns({"content": submit(step("escalate")), "usage": {"input_tokens": 1000, "output_tokens": 7000}})
    write(org, GERMAN), write(org, CLEAR)
    org.run()
    assert len(model.requests) == 1 and len(org.all("promises")) == 1
    write(org, GERMAN)
    org.run("2026-04-02")
    assert len(model.requests) == 1 + calls_next_run


@pytest.mark.parametrize("router", ["claude-haiku-5-5", "deepseek-ai/DeepSeek-V4-Flash"])
def test_the_router_closes_only_bland_mail(org, model, monkeypatch, router):
    if "deepseek" in router:
        for name, value in {"URL": f"{model.url}/v1", "MODEL": router, "KEY": KEY}.items():
            monkeypatch.setenv(f"SETTLE_ROUTER_{name}", value)
    model.plain = lambda request: say("ROUTINE")
    write(org, "Thanks."), write(org, "Vielen Dank, ist angekommen."), write(org, "Thanks, but this is wrong.")
    org.run()
    assert [decision["origin"] for decision in org.all("decisions") if decision["message_id"]] == [
        "rules",
        "router",
        "agent",
    ]
    assert [request["model"] for request in model.requests] == [router, "claude-opus-5-5"]


def test_bedrock_is_a_setting(org, model, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("SETTLE_BEDROCK_REGION", "us-east-1")
    monkeypatch.setenv("ANTHROPIC_BEDROCK_MANTLE_BASE_URL", model.url)
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", KEY)
    model.agent = turns(submit(PROMISED))
    write(org, GERMAN)
    org.run()
    assert decision(org)["origin"] == "agent" and model.requests[-1]["model"] == "anthropic.claude-opus-5-5"
    assert not any("strict" in tool for tool in model.requests[-1]["tools"])


def test_a_real_organisation_asks_the_model_outside_its_run(found, model):
    firm = found(today=None)
    firm.customer("alder", "Alderwood Machine Works Inc")
    firm.post(f"/messages/{_unverified(firm)}/vouch", customer_id=firm.one("customers", "alder")["id"], reason="known")
    firm.settle()
    assert [decision["origin"] for decision in firm.all("decisions", action="escalate")] == ["proof", "agent"]


def _unverified(firm):
    message_id = write(firm, "Wer ist zuständig?")
    firm.settle()
    return message_id


def test_for_cash_the_model_only_orders_the_candidates(org, model):
    org.invoice("INV-7200", "birch", 830_50)
    org.payment("p", 830_50, "TREASURY SVC", "OBO BIRCH")
    model.plain = lambda request: say("BIRCH\nAlderwood\nINV-7102")
    org.run(), org.run()
    (item,) = org.work("cash")
    assert [candidate["customer_name"][:5] for candidate in item["data"]["candidates"]] == ["Birch", "Alder"]
    assert item["data"]["pointed_at"] == ["BIRCH"] and org.applied("p") == {} and len(model.requests) == 1


def test_a_stored_answer_is_not_bought_twice_and_replays_offline(org, found, model):
    model.plain = lambda request: say("The fee was too high.")
    for _ in range(2):
        assert conversations.explain(Run(org.database, org.id), {"x": "facts"})["x"].result == "The fee was too high."
    other = found()
    with org.session() as session, recorder.replaying(session.find(ModelCall), session.read_blobs):
        assert conversations.explain(Run(org.database, other.id), {"x": "other facts"})["x"].result is None
        assert conversations.explain(Run(org.database, other.id), {"x": "facts"})["x"].result == "The fee was too high."
    assert len(model.requests) == 1


def test_erasure_leaves_none_of_a_persons_words_and_the_books_still_verify(org, model):
    model.agent = turns(use("search_memory", query="Quixotic"), submit(step("reissue", "INV-7101")))
    write(org, "Quixotic: is this ours?", subject="Quixotic", sender="Quixotic <quixotic@alder.example>")
    write(org, "Quixotic: please update our bank details.", sender="quixotic@alder.example"), write(org, "Thanks.")
    org.run()
    assert sent(org, "invoice_copy") and sent(org, "alert")
    assert org.user("controller").request("POST", "/erasures", json={"reason": "x"}).status_code == 403
    assert org.post("/erasures", sender="Quixotic@alder.example", reason="request 14") == {
        "messages": 2,
        "model_calls": 2,
    }
    with org.session() as session:
        kept = session.execute("SELECT content FROM blobs UNION ALL SELECT body FROM events").fetchall()
    assert not any(b"uixotic" in (content or b"") for (content,) in kept)
    assert [message["words"] is None for message in org.all("messages")] == [True, True, False]


def test_the_doctor_tries_the_key(model, monkeypatch, endpoints):
    assert [check.status for check in doctor.check_models()] == ["ok", "ok"]
    monkeypatch.setenv("ANTHROPIC_API_KEY", "another")
    monkeypatch.setattr(doctor.people, "organizations", lambda database: [])  # other tests' are in this database
    monkeypatch.setenv("PGOPTIONS", "-c synchronous_commit=on")  # as it is outside the tests
    done = CliRunner().invoke(main, ["doctor"])
    assert done.exit_code == 1 and "ok     database" in done.output and "key was refused" in done.output


def test_a_history_with_model_calls_and_failures_replays_with_no_model(org, model, monkeypatch):
    def agent(request):
        if "März" not in case_of(request)["mail"]["text"]:
            raise Refusal(529)
        return turns(use("get_payments"), submit(PROMISED))(request)

    model.agent, model.plain = agent, lambda request: say("ROUTINE")
    write(org, GERMAN), write(org, "We will pay INV-7102 on March 25."), write(org, "Vielen Dank.")
    org.run("2026-03-05")
    asked = len(model.requests)
    monkeypatch.setenv("SETTLE_DATA", os.environ["SETTLE_DATA"])  # a replay points it at a scratch folder
    with org.database.session(org.id, snapshot=True) as session:
        again = replay(LiveSource(session))
    assert again.difference is None and again.fingerprint == again.replayed_fingerprint
    assert len(model.requests) == asked == 4
