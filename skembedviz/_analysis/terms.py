"""Which texts have which terms: words, and phrases of two words."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import NamedTuple, Self, TypeAlias

import numpy as np
import scipy.sparse as sp

from .._utils import Array
from .words import (
    AUXILIARIES,
    NOT,
    STOP_WORDS,
    VERB_PARTICLES,
    chunks_of,
    have_one_stem,
    normal_form,
    words_between_spaces,
)

Analyzer: TypeAlias = Callable[[str], Iterable[str]]
StopWords: TypeAlias = Iterable[str] | Analyzer | None


class Terms(NamedTuple):
    """A sorted vocabulary, and a matrix that is True where a text has a term."""

    vocabulary: list[str]
    matrix: sp.csr_array

    def columns_of(self, terms: Iterable[str]) -> list[int]:
        """Return the columns of these terms, as far as any text has them."""
        places = ((bisect_left(self.vocabulary, term), term) for term in terms)
        return [at for at, term in places if self.vocabulary[at : at + 1] == [term]]

    def counts(self) -> Array:
        """Return how many texts have each term."""
        return np.bincount(self.matrix.indices, minlength=len(self.vocabulary))

    def repeated(self) -> "Terms":
        """Return the terms that several texts have."""
        kept = np.flatnonzero(self.counts() > 1)
        return Terms([self.vocabulary[i] for i in kept.tolist()], self.matrix[:, kept])


def _numbered(lists: Iterable[Iterable[str]]) -> tuple[list[str], Array, Array]:
    """Return the distinct strings, the number of each in turn, and where lists start.

    The last start is the end of the last list.
    """
    numbers: dict[str, int] = defaultdict(count().__next__)
    found, starts = array("i"), [0]
    for strings in lists:
        found.extend(map(numbers.__getitem__, strings))
        starts.append(len(found))
    return list(numbers), np.array(found, dtype=np.int32), np.array(starts)


def _incidence(rows: Array, columns: Array, shape: tuple[int, int]) -> sp.csr_array:
    return sp.csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=shape)


def _rows_of(starts: Array) -> Array:
    return np.arange(len(starts) - 1, dtype=np.int32).repeat(np.diff(starts))


def _tokens(texts: Sequence[str], limit: int | None) -> tuple[list[str], Array, Array]:
    """Return the distinct words, the number of each word in turn, and its text."""
    # The full stop keeps a phrase from running on into the next text.
    chunks, in_turn, starts = _numbered([*chunks_of(t, limit), "."] for t in texts)
    # Each distinct chunk is cut only once, and that is most of the time saved.
    words, of_chunks, offsets = _numbered(map(words_between_spaces, chunks))
    sizes = np.diff(offsets)[in_turn]
    shifts = offsets[in_turn] - (np.cumsum(sizes) - sizes)
    tokens = of_chunks[np.arange(sizes.sum()) + shifts.repeat(sizes)]
    return words, tokens, _rows_of(starts).repeat(sizes)


def _own_terms(
    texts: Sequence[str], limit: int | None, stop_words: frozenset[str]
) -> tuple[list[str], sp.csr_array]:
    """Return the words, and the phrases that several texts have, by our own rules."""
    words, tokens, rows = _tokens(texts, limit)
    # A user's stop word ends a phrase, as a sign does.
    words = [w if w in STOP_WORDS or w.lower() not in stop_words else "" for w in words]

    def are(test: Callable[[str], bool]) -> Array:
        return np.fromiter(map(test, words), bool, len(words))[tokens]

    # A negation runs on over auxiliaries: "not yet been paid".
    heads = np.where(are(AUXILIARIES.__contains__), 0, np.arange(len(tokens)))
    is_negation = are(NOT.__eq__)[np.maximum.accumulate(heads)]
    is_word = are(lambda word: word != "" and word not in STOP_WORDS) & ~is_negation
    # A negated word is no term alone, for that says the opposite. "C#" is a name.
    is_negated = is_word & np.roll(is_negation, 1)
    is_negated &= are(lambda word: word.isalpha() and word.islower())
    is_word &= ~is_negated
    is_particle = are(VERB_PARTICLES.__contains__)
    ends = np.flatnonzero(is_negated | (np.roll(is_word, 1) & (is_word | is_particle)))

    firsts = np.where(is_negated[ends], len(words), tokens[ends - 1]).astype(np.int64)
    pairs, columns = np.unique(firsts * len(words) + tokens[ends], return_inverse=True)
    of_pairs = _incidence(rows[ends], columns, (len(texts), len(pairs)))
    repeated = np.flatnonzero(np.bincount(of_pairs.indices) > 1)
    starts = [*words, NOT]
    phrases = {}
    for column, pair in zip(repeated.tolist(), pairs[repeated].tolist(), strict=True):
        first, second = starts[pair // len(words)], words[pair % len(words)]
        if first == NOT or second in VERB_PARTICLES or not have_one_stem(first, second):
            phrases[column] = f"{first} {second}"
    of_words = _incidence(rows[is_word], tokens[is_word], (len(texts), len(words)))
    matrix = sp.hstack([of_words, of_pairs[:, list(phrases)]], format="csr")
    return [*words, *phrases.values()], sp.csr_array(matrix)


def _analyzed(analyzer: Analyzer, text: str) -> list[str]:
    words = analyzer(text)
    terms = [] if isinstance(words, str | None) else list(words)
    if isinstance(words, str | None) or not all(isinstance(t, str) for t in terms):
        raise TypeError(
            "A function given as stop_words must return the words of a text, as a "
            f"list of strings; got {words!r:.60}."
        )
    return terms


class Tokenizer(NamedTuple):
    """How the terms of a text are found: by our rules, or a user's ``analyzer``."""

    analyzer: Analyzer | None = None
    stop_words: frozenset[str] = frozenset()  # lowercase

    def with_stop_words(self, given: StopWords) -> Self:
        """Return this tokenizer with more stop words, or with another analyzer."""
        if callable(given):
            return type(self)(given)
        more = frozenset(map(normal_form, given or ()))
        return self._replace(stop_words=self.stop_words | more)

    def terms(self, texts: Sequence[str], limit: int | None = None) -> Terms:
        """Return the terms in the first ``limit`` characters of each text."""
        if (analyzer := self.analyzer) is None:
            terms, matrix = _own_terms(texts, limit, self.stop_words)
        else:
            lists = (_analyzed(analyzer, text[:limit]) for text in texts)
            terms, columns, starts = _numbered(lists)
            matrix = _incidence(_rows_of(starts), columns, (len(texts), len(terms)))
        kept = [
            column
            for column in np.flatnonzero(np.bincount(matrix.indices)).tolist()
            if terms[column].strip()
            and not (self.stop_words and normal_form(terms[column]) in self.stop_words)
        ]
        kept.sort(key=terms.__getitem__)
        return Terms([terms[column] for column in kept], matrix[:, kept])


def read_stop_words(given: StopWords) -> Sequence[str] | Analyzer | None:
    """Return ``stop_words`` in a form that can be read again, or raise."""
    if given is None or callable(given):
        return given
    if isinstance(given, str) and given == "english":  # which are always left out
        return ()
    is_collection = isinstance(given, Iterable) and not isinstance(given, str)
    words = tuple(given) if is_collection else ()
    if not (is_collection and all(isinstance(word, str) for word in words)):
        raise TypeError(
            "stop_words must be a list of words, or a function from a text to its "
            f"words; got {given!r:.60}."
        )
    return words
