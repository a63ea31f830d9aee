"""The rules that tell when the ERP and our books hold the same money in two forms."""

from datetime import date

import pytest
from msgspec.structs import replace

from settle.erp.records import Posting
from settle.erp.rules import duplicate_credit, earlier_balances, posted_elsewhere, truncated_aging
from settle.erp.rules.duplicate_credit import ErpCredit, HeldCash
from settle.erp.rules.earlier_balances import Confirmed, EarlierState
from settle.erp.rules.posted_elsewhere import Dropped, OurCash


def march(day):
    return date(2026, 3, day)


def cash(name, amount, day=13):
    return OurCash(entry_ids=(name,), invoice_ids=frozenset({"ours"}), amount=amount, shown_from=march(day))


def dropped(name, *drops, **more):
    moves = [(march(day), amount) for day, amount in drops]
    return Dropped(invoice_id=name, unexplained=sum(amount for _, amount in drops), drops=moves, **more)


@pytest.mark.parametrize(
    ("rule", "invoices", "found"),
    [
        (posted_elsewhere.latest_drops_come_to_it, [dropped("b", (14, 70_00), (15, 500_13))], [("b", 500_13)]),
        (posted_elsewhere.latest_drops_come_to_it, [dropped("ours", (15, 500_13))], []),
        (posted_elsewhere.all_drops_come_to_it, [dropped("b", (14, 200_00), (15, 300_13))], [("b", 500_13)]),
        (
            posted_elsewhere.all_drops_come_to_it,
            [dropped("ours", (15, 200_06)), dropped("b", (15, 300_07))],
            [("ours", 200_06), ("b", 300_07)],
        ),
        (posted_elsewhere.one_aging_took_just_that, [dropped("b", (14, 500_13), (15, 9_00))], [("b", 500_13)]),
        (
            posted_elsewhere.one_aging_took_just_that,
            [dropped("b", (15, 190_00), confirmed=[(march(15), 310_13)])],
            [("b", 190_00)],
        ),
        (posted_elsewhere.one_aging_took_just_that, [dropped("b", (15, 190_00), confirmed=[(march(2), 310_13)])], []),
    ],
)
def test_a_drop_elsewhere_may_be_our_cash(rule, invoices, found):
    assert sorted(rule(cash("p", 500_13), invoices)) == sorted(found)


@pytest.mark.parametrize(
    ("payments", "drop", "pairs"),
    [
        ([cash("p", 500_13)], (12, 500_13), []),
        ([cash("p", 500_13)], (15, 499_00), []),
        ([cash("p", 500_13), cash("q", 500_13)], (15, 500_13), [(("p",), [("b", 500_13)])]),
        ([cash("p", 500_13), cash("q", 300_21)], (15, 800_34), [(("p", "q"), [("b", 800_34)])]),
    ],
    ids=["before the cash", "another amount", "a drop is used once", "two payments together"],
)
def test_each_payment_and_each_drop_is_paired_once(payments, drop, pairs):
    assert posted_elsewhere.pair(payments, [dropped("b", drop)]) == pairs


CREDIT = ErpCredit(id="credit", on=march(11), currency="USD", amount=123_45, left=123_45, payer="cafe")
LINE = HeldCash(id="line", on=march(10), currency="USD", amount=123_45, unapplied=123_45, payer="cafe")


@pytest.mark.parametrize(
    ("difference", "broken"),
    [
        ({}, None),
        ({"amount": 923_45}, None),
        ({"unapplied": 0, "unposted": 123_45}, None),
        ({"payer": None}, None),
        ({"currency": "EUR"}, duplicate_credit.amounts_agree),
        ({"amount": 200_00, "unapplied": 200_00}, duplicate_credit.amounts_agree),
        ({"on": march(25)}, duplicate_credit.dates_are_close),
        ({"unapplied": 0}, duplicate_credit.erp_has_not_placed_it),
        ({"payer": "quarry"}, duplicate_credit.payers_do_not_differ),
    ],
)
def test_cash_on_account_is_a_bank_line_unless_a_rule_says_no(difference, broken):
    line = replace(LINE, **difference)
    assert [rule for rule in duplicate_credit.MUST_HOLD if not rule(CREDIT, line)] == [broken] * bool(broken)
    assert duplicate_credit.with_bank_lines([CREDIT], [line]) == [("credit", "line")] * (not broken)


@pytest.mark.parametrize(
    ("lines", "chosen"),
    [
        ([replace(LINE, payer=None), replace(LINE, id="other", payer=None)], None),
        ([replace(LINE, payer=None), replace(LINE, id="other", on=march(3))], "other"),
        ([LINE, replace(LINE, id="other", on=march(11))], "other"),
        ([replace(LINE, history=True, unapplied=0)], None),
    ],
    ids=["two strangers", "the payer's own", "the nearest", "history"],
)
def test_of_several_lines_only_a_clear_one_is_taken(lines, chosen):
    assert duplicate_credit.with_bank_lines([CREDIT], lines) == [("credit", chosen)] * bool(chosen)


@pytest.mark.parametrize(("given_on", "same"), [(march(9), True), (march(12), False), (date(2026, 1, 5), False)])
def test_a_loose_credit_memo_is_our_credit_only_if_keyed_soon_after(given_on, same):
    terms = {"allocation_id": "", "kind": "credit", "currency": "USD", "amount": 123_45, "unconfirmed": 123_45}
    given = [Posting(id=key, posted_on=given_on, customer_id="cafe", **terms) for key in ("first", "second")]
    assert duplicate_credit.with_credit_given([CREDIT], given) == [("credit", "first")] * same


@pytest.mark.parametrize(
    ("theirs", "then"),
    [
        (600_00, EarlierState(not_shown=["later"])),
        (500_00, EarlierState(not_shown=[])),
        (1_000_00, EarlierState(not_shown=["earlier", "later"])),
        (900_00, EarlierState(not_shown=["earlier"])),
        (570_00, EarlierState(not_shown=["later"], settled_already=30_00)),
        (640_00, EarlierState(not_shown=["later"])),
    ],
)
def test_an_earlier_aging_shows_which_entries_the_erp_had_by_then(theirs, then):
    entries = [Confirmed("later", march(20), 100_00), Confirmed("earlier", march(10), 400_00)]
    assert earlier_balances.compare(march(15), theirs, 500_00, entries) == then


def test_what_it_shows_as_settled_comes_off_the_earliest_later_settlements():
    later = [(march(25), 80_00), (march(20), 50_00), (march(22), -10_00)]
    assert earlier_balances.take_from(later, 70_00) == [(march(20), 50_00), (march(25), 20_00)]


@pytest.mark.parametrize(
    ("listed", "paid_here", "lost"),
    [
        ("abcde", "", 0),
        ("abc", "", 2),
        ("abcd", "", 1),
        ("abde", "", 0),
        ("ac", "", 0),
        ("ac", "b", 2),
        ("abc", "de", 0),
        ("", "", 5),
    ],
)
def test_an_aging_seems_cut_short_when_only_the_last_ones_tail_is_gone(listed, paid_here, lost):
    assert truncated_aging.lost_tail("abcde", set("abcde") - set(listed), set(paid_here)) == lost
