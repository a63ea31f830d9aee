"""How fast a shop's month is reconciled: by the rules alone, and from its first batch to the end of its run."""

import time
from collections.abc import Iterator
from datetime import timedelta

import msgspec

from settle.core.payouts.matching import match
from settle.core.payouts.narration import Payers
from settle.core.payouts.orders import Booked, Reported, check_orders
from settle.core.payouts.providers import BANK_NAMES
from settle.core.payouts.records import Coverage, Payout, Span
from settle.core.receivables import Payment
from settle.sim.bench.rig import Figure, Rig, seconds
from settle.sim.payouts.evaluation import PAYMENTS, START
from settle.sim.payouts.shop import CURRENCY, PROVIDER, Shop


def reconciliation(rig: Rig) -> Iterator[Figure]:
    world, size = Shop(rig.seed, PAYMENTS, START), f"{PAYMENTS:,} payments"
    yield Figure(path="payouts, in the core", size=size, value=records_a_second(world), unit="a second", goal=250_000)
    _, desk = rig.found(START, CURRENCY)
    spent = seconds(world.load, desk) + seconds(desk.run, world.last_day + timedelta(21))
    yield Figure(path="payouts, loaded and reconciled", size=size, value=spent, unit="s", goal=20)


def records_a_second(world: Shop) -> float:
    """Report lines, ledger entries, payouts and credits, by CPU time."""
    references = {line["payout_external_id"]: line["transfer_reference"] for line in world.lines}
    lines = msgspec.convert(
        [each | {"id": "", "reference": each["reference"] or ""} for each in world.lines], list[Reported]
    )
    orders = ({"id": "", "fee": None, "tax": None} | each for each in world.entries if each["kind"] != "deposit")
    entries = msgspec.convert(list(orders), list[Booked])
    payouts = [
        Payout(id=f"{n:08}", transfer_reference=references[each["external_id"]], **each)
        for n, each in enumerate(world.payouts)
    ]
    credits = [
        Payment(id=f"{n:08}", posted_on=START, open_since=START, unapplied_amount=each["amount"], **each)
        for n, each in enumerate(world.credits)
    ]
    days = Span(START, world.last_day)
    started = time.process_time()
    check_orders(PROVIDER, lines, entries, Coverage(report=days, books=days, names_payouts=True))
    match(credits, payouts, Payers(BANK_NAMES))
    return sum(map(len, (lines, entries, payouts, credits))) / (time.process_time() - started)
