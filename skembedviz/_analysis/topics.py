"""The words that tell one group of texts from the others.

A page does the same for its selection, in ``_web/assets/telling.js``.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from .._utils import Array, sample_groups
from .terms import Terms, Tokenizer
from .words import CHINESE, NOT, UNSPACED_RUN, have_one_stem

TEXTS_PER_GROUP = 400  # from which the words of its name are chosen
TEXTS_IN_ALL = 24_000  # shared among more groups
MAX_LENGTH = 1000  # characters of each that are read for it
N_WORDS = 8
LARGE_PART = 0.12  # of a group's texts; a smaller part does not make it a blend
MIN_PART_TEXTS = 10  # among fewer, a word is absent by chance
OWN_WORD = 0.4  # of a part's texts, with which a word is what that part is about
SHARED_WORD = 0.2  # of the texts of a part, with which a word is common in it
UNITED = 0.7  # of the large parts' texts, in whose parts a word is common to unite them
N_CANDIDATES = 24
PHRASE_BONUS = 1.5  # "united states" says more than "united", if about as frequent
REPEAT_WEIGHT = 0.3  # of a text that an earlier word covers, beside one that none does
LEAST_SHARE = 0.02  # of a group's texts, that have each of its words
LEAST_RATIO = 1.5  # of a word's share in a group to that elsewhere
FUNCTION_WORD_SHARE = 0.02  # of the texts of most groups, that such a word is in
FUNCTION_WORD_GROUPS = 5  # among fewer, a word that most share may still be a topic
FUNCTION_WORD_RATIO = 12  # by which such a word must stand out
# What a page needs to choose the same words.
WORD_RULES = {
    "leastShare": LEAST_SHARE,
    "leastRatio": LEAST_RATIO,
    "phraseBonus": PHRASE_BONUS,
    "repeatWeight": REPEAT_WEIGHT,
    "nCandidates": N_CANDIDATES,
    "chinese": CHINESE.pattern,
    "unspaced": UNSPACED_RUN.pattern,
}


class Topic(NamedTuple):
    """The words of a group, the best first, and its texts that they were found in."""

    words: list[str]
    rows: Array  # the positions of those texts
    has_word: Array  # for each of them and each word

    def coverage(self, words: Sequence[str]) -> float:
        """Return the share of those texts that have any of these words."""
        columns = [self.words.index(word) for word in words]
        return float(self.has_word[:, columns].any(axis=1).mean())


NO_TOPIC = Topic([], np.zeros(0, dtype=np.intp), np.zeros((0, 0), dtype=bool))


def blended_words(topic: Topic, subgroups: Array) -> list[str]:
    """Return a word for each large part of a topic that is a blend; else none.

    ``subgroups`` cuts all rows finer. A topic is a blend if its large parts each have
    a word of their own, and none of its words is common in most of them.
    """
    own = subgroups[topic.rows]
    parts, sizes = np.unique(own, return_counts=True)
    is_large = sizes >= max(LARGE_PART * len(own), MIN_PART_TEXTS)
    order = np.argsort(-sizes[is_large], kind="stable")
    parts, sizes = parts[is_large][order], sizes[is_large][order]
    if len(parts) < 2 or not topic.words:
        return []
    shares = np.array([topic.has_word[own == part].mean(axis=0) for part in parts])
    if (sizes @ (shares >= SHARED_WORD)).max() >= UNITED * sizes.sum():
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


def _function_words(terms: Terms, counts: sp.csr_array, sizes: Array) -> set[str]:
    """Return the words that are common in most groups, as "der" and "und" would be."""
    if len(sizes) < FUNCTION_WORD_GROUPS or not sizes.any():
        return set()
    frequent = np.flatnonzero(terms.counts() > FUNCTION_WORD_SHARE * sizes.sum())
    least = np.maximum(FUNCTION_WORD_SHARE * sizes, 1)
    is_common = counts[:, frequent].toarray() >= least[:, None]
    spread = np.average(is_common, axis=0, weights=sizes)
    return {terms.vocabulary[column] for column in frequent[spread > 2 / 3]}


def _term_weights(
    counts: Iterable[tuple[str, int, int]],
    size: int,
    total: int,
    function_words: set[str],
) -> dict[str, float]:
    """Return what each text with a term adds to the term's merit, the best term first.

    ``counts`` has each term, with its texts in the group and in all. A term tells by
    how often it is in the group, times the logarithm of how much more often that is
    than elsewhere: its part in the Kullback-Leibler divergence.
    """
    weights, merits = {}, {}
    for term, own, overall in counts:
        if " " in term and not function_words.isdisjoint(term.split()):
            continue
        elsewhere = (overall - own + 1) / (total - size + 1)
        if size == total:  # there is no other group
            elsewhere = 1 / (size + 1)
        ratio = own / size / elsewhere
        if ratio > (FUNCTION_WORD_RATIO if term in function_words else LEAST_RATIO):
            weights[term] = math.log(ratio) * _bonus(term)
            merits[term] = own * weights[term]
    ranked = sorted(weights, key=lambda term: (-merits[term], term))
    return {t: weights[t] for t in islice(_without_repeats(ranked), N_CANDIDATES)}


def _covering(weights: Array, has_term: Array) -> list[int]:
    """Return the best terms, each for the texts that the earlier ones leave out."""
    weights, counts = weights.copy(), has_term.sum(axis=0)
    is_left = np.ones(len(has_term), dtype=bool)
    chosen = []
    for _ in range(min(N_WORDS, len(weights))):
        left = has_term[is_left].sum(axis=0)
        best = int((weights * (left + REPEAT_WEIGHT * (counts - left))).argmax())
        chosen.append(best)
        is_left &= ~has_term[:, best]
        weights[best] = 0
    return chosen


def find_topics(terms: Terms, groups: Array, n_groups: int) -> list[Topic]:
    """Return the topic of each group of texts; -1 in ``groups`` is none."""
    rows = np.flatnonzero(groups >= 0)
    members = sp.csr_array(
        (np.ones(len(rows), dtype=np.int32), (groups[rows], rows)),
        shape=(n_groups, len(groups)),
    )
    counts, sizes = members @ terms.matrix, np.diff(members.indptr)
    overall = counts.sum(axis=0)
    function_words = _function_words(terms, counts, sizes)
    topics = []
    for group, size in enumerate(sizes.tolist()):
        own = counts[[group]]
        is_frequent = own.data >= min(max(2, LEAST_SHARE * size), size)
        columns = own.indices[is_frequent]
        lines = zip(
            (terms.vocabulary[column] for column in columns.tolist()),
            own.data[is_frequent].tolist(),
            overall[columns].tolist(),
            strict=True,
        )
        weights = _term_weights(lines, size, len(rows), function_words)
        own_rows = members.indices[members.indptr[group] : members.indptr[group + 1]]
        has_term = terms.matrix[own_rows][:, terms.columns_of(weights)].toarray()
        chosen = _covering(np.array(list(weights.values())), has_term)
        candidates = list(weights)
        words = [candidates[place] for place in chosen]
        topics.append(Topic(words, own_rows, has_term[:, chosen]))
    return topics


def of_texts(texts: Sequence[str], groups: Array) -> Array:
    """Return the ``groups``, with -1 for the rows that have no text."""
    return np.where(np.fromiter(map(bool, texts), bool, len(texts)), groups, -1)


def sampled_topics(
    texts: Sequence[str], groups: Array, n_groups: int, tokenizer: Tokenizer
) -> list[Topic]:
    """Return the topic of each group, by the start of a sample of its texts."""
    per_group = int(np.clip(TEXTS_IN_ALL // max(n_groups, 1), 50, TEXTS_PER_GROUP))
    rows = sample_groups(of_texts(texts, groups), per_group, np.random.default_rng(0))
    terms = tokenizer.terms([texts[row] for row in rows.tolist()], MAX_LENGTH)
    topics = find_topics(terms, groups[rows], n_groups)
    return [topic._replace(rows=rows[topic.rows]) for topic in topics]
