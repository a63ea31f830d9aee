"""Whether a note beside an advice speaks of other money than the advice's. Its words may be routine all the same:
"$900.00 goes out on the 30th" is routine only if that is this payment."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from settle.collections.rules.replies.advice import ProseAdvice
from settle.collections.rules.replies.cover_notes import is_a_label, sentences_of_note
from settle.collections.rules.replies.readings import Setting
from settle.mail.rules.dates import COUNT, nearest_days_in, without_dates
from settle.mail.rules.mentions import mentions_in, sums_in

NOT_IN_THE_ADVICE = "Besides a remittance advice, it names a sum, an invoice or a later day that is not in the advice."
LANDS_WITHIN = timedelta(7)
# "Within 60 days" is a rule's term, and a weekday alone may as well be last week's or every week's.
_NO_ONE_DAY = re.compile(rf"\b(?:in|within) {COUNT} (?:\w+ )?days\b|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b")


def sentences_on_other_money(text: str, advices: Sequence[ProseAdvice], setting: Setting) -> list[str]:
    """Those that name a sum, an invoice or a later day that no advice in hand accounts for."""
    listed = {line.number.lower() for advice in advices for line in advice.lines}
    paid = set(setting.named(" ".join(f"invoice {number}" for number in listed)))
    sums = {amount for advice in advices for amount in _sums_of(advice)} | {invoice.amount for invoice in paid}
    last_day = max([setting.written_on, *(advice.dated_on or date.min for advice in advices)]) + LANDS_WITHIN

    def is_of_other_money(sentence: str) -> bool:
        stated = (mention.minor(advices[0].currency) for mention in sums_in(without_dates(sentence)))
        return (
            any(amount is None or abs(amount) not in sums for amount in stated)
            or any(day > last_day for day in nearest_days_in(_NO_ONE_DAY.sub("", sentence), setting.written_on))
            or bool(mentions_in(sentence) and set(setting.named(sentence)) - paid)
        )

    spoken = (sentence for sentence in sentences_of_note(text) if not is_a_label(sentence) or "next" in sentence)
    return list(filter(is_of_other_money, spoken)) if advices else []


def _sums_of(advice: ProseAdvice) -> set[int]:
    """Its total, its lines, and what they come to before and after its credits and deductions."""
    amounts, deductions = [line.amount or 0 for line in advice.lines], [line.deduction for line in advice.lines]
    taken = sum(deductions) - sum(amount for amount in amounts if amount < 0)
    return {advice.amount, taken, advice.amount + taken, *map(abs, amounts), *deductions}
