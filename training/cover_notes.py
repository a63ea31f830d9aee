"""Fits the weights by which a sentence beside a remittance advice is known for routine, and prints how well they do.

    uv run --group training python training/cover_notes.py

Each file in `cover_notes/` was written and labelled by a model, in the voice of one kind of payer or to be hard. A line
is `routine` or `person`, a tab, and a sentence. To mend a wrong reading, add sentences of its kind, with both labels,
and run this again.
"""

import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from settle.collections.rules.replies import routine_sentences
from settle.collections.rules.replies.cover_notes import beyond_advice, without_companies
from settle.collections.rules.replies.routine_sentences import Weights, features_of, stem, tokens_of
from settle.mail.rules.mentions import plain

FEWEST_SENTENCES = 3  # that must have a feature
SMALLEST_WEIGHT = 4  # in hundredths. Smaller ones would be half of the file, and decide almost nothing
LEANING_SHARE = 0.7


class Example(NamedTuple):
    writer: str
    needs_a_person: bool
    written: str

    @property
    def is_hard(self):
        return self.writer.startswith("hard_")


def examples():
    for file in sorted(Path(__file__).with_suffix("").glob("*.tsv")):
        for line in file.read_text().splitlines():
            label, written = line.split("\t")
            yield Example(file.stem, label == "person", written)


def fit(taught):
    """A logistic regression, in which a feature that leans to one label is held back less than one that does not."""
    tokens = [tokens_of(plain(without_companies(example.written))) for example in taught]
    labels = numpy.array([example.needs_a_person for example in taught])
    vectorizer = CountVectorizer(analyzer=features_of, min_df=FEWEST_SENTENCES)
    present = vectorizer.fit_transform(tokens)
    for_a_person, routine = (present[labels == label].sum(axis=0).A1 + 1 for label in (True, False))
    leaning = numpy.abs(numpy.log((for_a_person / for_a_person.sum()) / (routine / routine.sum())))
    scale = LEANING_SHARE * leaning + 1 - LEANING_SHARE
    model = LogisticRegression(solver="liblinear", random_state=0).fit(present.multiply(scale).tocsr(), labels)
    weights = dict(zip(vectorizer.get_feature_names_out(), model.coef_[0] * scale, strict=True))
    weights["^"] += model.intercept_[0]  # every sentence has a start
    rounded = {feature: round(100 * weight) for feature, weight in weights.items()}
    stems = (stem(token) for its, label in zip(tokens, labels, strict=True) if not label for token in its)
    return Weights(
        frozenset(stems), {name: weight for name, weight in rounded.items() if abs(weight) >= SMALLEST_WEIGHT}
    )


def report(labelled):
    """Judges each writer's sentences by weights that were fitted without them."""
    passed, total = Counter(), Counter((example.is_hard, example.needs_a_person) for example in labelled)
    for writer in sorted({example.writer for example in labelled}):
        weights = fit([example for example in labelled if example.writer != writer])
        own = (example for example in labelled if example.writer == writer)
        with patch.object(routine_sentences, "fitted", lambda weights=weights: weights):
            passed.update(
                (example.is_hard, example.needs_a_person) for example in own if not beyond_advice(example.written)
            )
    for is_hard, name in ((False, "ordinary"), (True, "written to be hard")):
        print(f"{name}: routine, and passed: {passed[is_hard, False]:,} of {total[is_hard, False]:,}")
        print(f"{name}: for a person, and missed: {passed[is_hard, True]:,} of {total[is_hard, True]:,}")


def save(weights):
    content = {"routine_stems": sorted(weights.routine_stems), "of_features": dict(sorted(weights.of_features.items()))}
    file = Path(routine_sentences.__file__).with_name(routine_sentences.WEIGHTS_FILE)
    file.write_text(json.dumps(content, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    labelled = list(examples())
    save(fit(labelled))
    report(labelled)
