"""Whether an English sentence beside a remittance advice is routine, such as "Details are attached".

Each of its words and phrases has a weight, fitted to labelled sentences by `training/cover_notes.py`. The weights are
whole numbers, so every machine gives the same answer. A word that no routine sentence had makes a sentence not routine.
"""

import re
from collections.abc import Container, Mapping
from functools import cache
from importlib.resources import files
from itertools import pairwise

import msgspec
from msgspec import Struct

from settle.mail.rules.mentions import without_addresses

WEIGHTS_FILE = "routine_sentences.json"
# In hundredths of the log-odds that it needs a person. A miss costs more than a question, so even odds are not enough.
HIGHEST_ROUTINE_SCORE = -100
LOWEST_SCORE_OF_NEWS = 150
LONGEST = 60  # words
DAY_NAMES = (
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thu|thurs|fri"
    r"|january|february|march|april|june|july|august|september|october|november|december"
    r"|jan|feb|apr|aug|sept?|oct|nov|dec"
)
_SPELLED_OUT = tuple(
    (re.compile(written), f" {instead} ")
    for written, instead in (
        (r"\bcan(?:'t|not)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"n't\b", "not"),
        (r"'ll\b", "will"),
        (r"'(?:s|re|ve|m|d)\b", ""),
        (r"\(?\b\d{3}\)?[ .-]{1,2}\d{3}[.-]\d{4}\b", "_phone"),
        (r"[$£€] ?[\d,.]{0,20}\d|\b\d[\d,]{0,20}\.\d\d\b", "_sum"),
        (rf"\b(?:\d\d?/\d\d?(?:/\d+)?|\d{{4}}-\d\d-\d\d|\d\d?(?:st|nd|rd|th)|{DAY_NAMES})\b", "_day"),
        (r"\b[\w-]{0,20}\d{3}[\w-]*", "_number"),
        (r"\b\w{0,20}\d\w*", "_count"),
    )
)
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e)$")
_STEM_LENGTH = 6


class Weights(Struct, frozen=True):
    routine_stems: frozenset[str]
    of_features: Mapping[str, int]


@cache
def fitted() -> Weights:
    return msgspec.json.decode(files(__package__).joinpath(WEIGHTS_FILE).read_bytes(), type=Weights)


def tokens_of(sentence: str) -> list[str]:
    """The words and pauses of a `plain` sentence. Each figure and address is reduced to its kind."""
    text = without_addresses(sentence, "_address")
    for written, instead in _SPELLED_OUT:
        text = written.sub(instead, text)
    return re.findall(r"[^\W\d]+|[?:,]", text)


def stem(word: str) -> str:
    return _ENDING.sub("", word)[:_STEM_LENGTH]


def features_of(tokens: list[str]) -> set[str]:
    """Its words and their stems, its neighbouring words and those a word or two apart, and any condition's words."""
    marked = ["^", *tokens, "$"]
    features = {*marked, *(f"~{stem(token)}" for token in tokens), *map(" ".join, pairwise(marked))}
    features |= {f"{first}..{later}" for at, first in enumerate(marked) for later in marked[at + 2 : at + 4]}
    if "if" in tokens or tokens[:1] == ["should"]:
        features |= {f"if>{token}" for token in tokens}
    return features


def strange_words(sentence: str, names: Container[str] = ()) -> list[str]:
    """Those that no routine sentence had. `names` are the words that the mail wrote with a capital."""
    known = fitted().routine_stems
    return [token for token in tokens_of(sentence) if stem(token) not in known and token not in names]


def score(sentence: str) -> int:
    """Above zero, it more likely needs a person than not."""
    of_features = fitted().of_features
    return sum(of_features.get(feature, 0) for feature in features_of(tokens_of(sentence)))


def is_surely_news(sentence: str) -> bool:
    return score(sentence) >= LOWEST_SCORE_OF_NEWS


def is_routine(sentence: str, names: Container[str] = ()) -> bool:
    if len(sentence.split()) > LONGEST or strange_words(sentence, names):
        return False
    return score(sentence) <= HIGHEST_ROUTINE_SCORE
