"""The words that tell one group of texts from the others."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from .._utils import Array, sample_groups
from .features import Features
from .texts import CHINESE, NOT, UNSPACED_RUN, Tokenizer, have_one_stem

TEXTS_PER_GROUP = 400  # from which its words are chosen
TEXTS_IN_ALL = 24_000  # shared among more groups
MAX_LENGTH = 1000  # characters of each that are read for it
N_WORDS = 8
LARGE_PART = 0.12  # of a group's texts; a smaller part does not make it a blend
MIN_PART_TEXTS = 10  # among fewer, a word is absent by chance
OWN_WORD = 0.4  # of a part's texts, with which a word is what that part is about
SHARED_WORD = 0.2  # of the texts of every large part, with which a word unites them
N_CANDIDATES = 24
PHRASE_BONUS = 1.5  # "united states" says more than "united", if about as frequent
REPEAT_WEIGHT = 0.3  # of a text that an earlier word covers, beside one that none does
LEAST_RATIO = 1.5  # of a word's share in a group to that elsewhere
FUNCTION_WORD_SHARE = 0.02  # of the texts of most groups, that such a word is in
FUNCTION_WORD_GROUPS = 5  # among fewer, a word that most share may still be a topic
FUNCTION_WORD_RATIO = 12  # by which such a word must stand out


class Topic(NamedTuple):
    """The words of a group, the best first, and its texts that they were found in."""

    words: list[str]
    texts: list[set[str]]
    rows: Sequence[int] = ()  # the positions of those texts

    def coverage(self, words: Sequence[str]) -> float:
        """Return the share of those texts that have any of these words."""
        return float(np.mean([not text.isdisjoint(words) for text in self.texts]))


def blended_words(topic: Topic, subgroups: Array) -> list[str]:
    """Return a word for each large part of a topic that is a blend; else none.

    ``subgroups`` cuts all rows finer. A topic is a blend if its large parts each have
    a word of their own, and none of its words is common in all of them.
    """
    own = subgroups[list(topic.rows)]
    parts, sizes = np.unique(own, return_counts=True)
    is_large = sizes >= max(LARGE_PART * len(own), MIN_PART_TEXTS)
    parts = parts[is_large][np.argsort(-sizes[is_large], kind="stable")]
    if len(parts) < 2 or not topic.words:
        return []
    has_word = np.array([[w in text for w in topic.words] for text in topic.texts])
    shares = np.array([has_word[own == part].mean(axis=0) for part in parts])
    if shares.min(axis=0).max() >= SHARED_WORD:
        return []
    words = [topic.words[row.argmax()] for row in shares if row.max() >= OWN_WORD]
    words = list(dict.fromkeys(words))
    return words if len(words) > 1 else []


def _bonus(term: str) -> float:
    """Return by how much a term is favored over its parts."""
    if " " in term:
        return PHRASE_BONUS
    return 1 + len(term) / 8 if UNSPACED_RUN.match(term) else 1.0


def _are_alike(a: str, b: str) -> bool:
    """Tell whether two words are forms of one, or pieces of one run of text."""
    if CHINESE.match(a):
        return bool(set(a) & set(b))
    if UNSPACED_RUN.match(a):
        return any(a[i : i + 3] in b for i in range(len(a) - 2))
    return have_one_stem(a, b)


def _without_repeats(terms: Iterable[str]) -> Iterator[str]:
    """Yield the terms that have no word like one of an earlier term."""
    used: list[str] = []
    for term in terms:
        words = [word for word in term.split() if word != NOT]
        if not any(_are_alike(a, b) for a in words for b in used):
            used += words
            yield term


def _function_words(
    counts: list[Counter[str]], sizes: Array, overall: Counter[str]
) -> set[str]:
    """Return the words that are common in most groups, as "der" and "und" would be."""
    if len(counts) < FUNCTION_WORD_GROUPS:
        return set()
    least = np.maximum(FUNCTION_WORD_SHARE * sizes, 1)
    least_overall = FUNCTION_WORD_SHARE * float(sizes.sum())
    return {
        word
        for word, count in overall.items()
        if count > least_overall
        and np.average([own[word] for own in counts] >= least, weights=sizes) > 2 / 3
    }


def _term_weights(
    own: Counter[str],
    size: int,
    overall: Counter[str],
    total: int,
    function_words: set[str],
) -> dict[str, float]:
    """Return what each text with a term adds to the term's merit, the best term first.

    A term tells by how often it is in the group, times the logarithm of how much more
    often that is than elsewhere: its part in the Kullback-Leibler divergence.
    """
    least = min(max(2, 0.02 * size), size)
    term_weights = {}
    for term, count in own.items():
        if count < least or (
            " " in term and not function_words.isdisjoint(term.split())
        ):
            continue
        elsewhere = (overall[term] - count + 1) / (total - size + 1)
        if size == total:  # there is no other group
            elsewhere = 1 / (size + 1)
        ratio = count / size / elsewhere
        if ratio > (FUNCTION_WORD_RATIO if term in function_words else LEAST_RATIO):
            term_weights[term] = math.log(ratio) * _bonus(term)
    ranked = sorted(
        term_weights, key=lambda term: (-own[term] * term_weights[term], term)
    )
    return {
        term: term_weights[term]
        for term in islice(_without_repeats(ranked), N_CANDIDATES)
    }


def _covering(term_weights: dict[str, float], texts: list[set[str]]) -> list[str]:
    """Return the best terms, each for the texts that the earlier ones leave out."""
    terms = list(term_weights)
    has_term = np.array([[term in text for text in texts] for term in terms])
    factors = np.array(list(term_weights.values()))
    weights = np.ones(len(texts))
    chosen = []
    for _ in range(min(N_WORDS, len(terms))):
        best = int((factors * (has_term * weights).sum(axis=1)).argmax())
        chosen.append(terms[best])
        weights[has_term[best]] = REPEAT_WEIGHT
        factors[best] = 0
    return chosen


def find_topics(
    texts: Sequence[str], groups: Array, n_groups: int, tokenizer: Tokenizer
) -> list[Topic]:
    """Return the topic of each group; -1 in ``groups`` is none."""
    has_text = np.fromiter(map(bool, texts), bool, len(texts))
    per_group = int(np.clip(TEXTS_IN_ALL // max(n_groups, 1), 50, TEXTS_PER_GROUP))
    rng = np.random.default_rng(0)
    rows = sample_groups(np.where(has_text, groups, -1), per_group, rng)
    samples: list[list[set[str]]] = [[] for _ in range(n_groups)]
    for row, group in zip(rows.tolist(), groups[rows].tolist(), strict=True):
        samples[group].append(tokenizer.terms(texts[row], MAX_LENGTH))
    counts = [Counter(chain.from_iterable(sample)) for sample in samples]
    overall = Counter(chain.from_iterable(chain.from_iterable(samples)))
    function_words = _function_words(
        counts, np.bincount(groups[rows], minlength=n_groups), overall
    )
    topics = []
    for group, (own, sample) in enumerate(zip(counts, samples, strict=True)):
        term_weights = _term_weights(
            own, len(sample), overall, len(rows), function_words
        )
        own_rows = rows[groups[rows] == group].tolist()
        topics.append(Topic(_covering(term_weights, sample), sample, own_rows))
    return topics


def word_features(
    texts: Sequence[str], words: Sequence[str], tokenizer: Tokenizer
) -> Features:
    """Return, as columns of 0 and 1, which of the ``texts`` have each word."""
    column_of = {word: column for column, word in enumerate(words)}
    columns = []
    ends = [0]
    for text in texts:
        columns += sorted(
            column_of[word] for word in column_of.keys() & tokenizer.terms(text)
        )
        ends.append(len(columns))
    entries = np.ones(len(columns)), columns, ends
    matrix = sp.csr_array(entries, shape=(len(texts), len(words)))
    return Features(matrix, list(words))
