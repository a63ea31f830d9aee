"""The reply rules' scores on model-labelled mails. `tests/support/mail_scores.py` prints the documented figures.

`tuned_on` holds the mails that shaped the rules, and none may be misread. `held_out` was written after the first rules
were frozen, and `unseen` after later ones were. Change no rule to suit either.
"""

import pytest

from tests.support.mail_scores import ALL_MAILS, MAILS, labelled, score_bare, score_wrapped, share_the_same


@pytest.mark.parametrize("name", ["tuned_on", "held_out", "unseen"])
def test_under_one_mail_in_a_hundred_is_misread(name):
    grades = score_bare(mails := labelled(MAILS / f"{name}.txt"))
    assert grades["wrong"] < (1 if name == "tuned_on" else len(mails) / 100) and grades["right"] > len(mails) / 5


@pytest.mark.parametrize(
    ("name", "times_seen", "every", "least"), [("unseen", 0, 2, 0.95), ("unseen", 2, 5, 0.95), ("tuned_on", 0, 3, 0.95)]
)
def test_wrapped_mail_reads_as_it_does_bare_and_never_wrongly(name, times_seen, every, least):
    mails = [mail for path in ALL_MAILS for mail in labelled(path)][::every]
    outcomes = score_wrapped(mails, MAILS / f"wrappings_{name}.md", times_seen)
    assert outcomes["wrong"] == 0 and share_the_same(outcomes) >= least
