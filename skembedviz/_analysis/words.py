"""The words that tell one group of texts from the others, in any script."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from .._utils import Array, sample_groups
from .features import Features

TEXTS_PER_GROUP = 400  # from which its words are chosen
MAX_LENGTH = 1000  # characters of each that are read for it
N_WORDS = 8
MAX_WORD = 20  # characters
PHRASE_BONUS = 1.5  # "united states" says more than "united", if about as frequent
# Scripts without spaces between words, each with the lengths that words tend to have.
UNSPACED = {
    "\u3400-\u9fff\uf900-\ufaff": (2, 3, 4),  # Chinese characters
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff": (4, 5, 6, 7),  # Thai and others
}
CHINESE = re.compile(f"[{next(iter(UNSPACED))}]")
PARTICLES = re.compile("[的了是在和与也就都而及或]")  # Chinese, and part of few words
HIRAGANA = "\u3040-\u309f"  # in Japanese, mostly grammar
STOP_WORDS = ENGLISH_STOP_WORDS | set(
    """especially usually used having use using like just don does did got typically
    really make makes""".split()  # noqa: SIM905
)

Analyzer: TypeAlias = Callable[[str], Iterable[str]]


@cache
def _token_pattern() -> re.Pattern:
    """Return a pattern whose groups are: a run of each unspaced script, a word."""
    # Python does not count vowel signs as letters, which would cut up Hindi words.
    marks = "".join(
        c for c in map(chr, range(0x300, 0x1E00)) if unicodedata.category(c)[0] == "M"
    )
    runs = "|".join(f"([{script}]+)" for script in UNSPACED)
    letter = rf"[^\W_{''.join(UNSPACED)}{HIRAGANA}]"
    return re.compile(rf"{runs}|({letter}+(?:[{marks}]+{letter}*)*)|[^\s-]")


def _pieces(run: str, lengths: Sequence[int]) -> Iterator[str]:
    """Yield what may be the words of a run of text that has no spaces."""
    for part in PARTICLES.split(run):
        if 0 < len(part) < lengths[0]:
            yield part
        for n in lengths:
            yield from (part[i : i + n] for i in range(len(part) - n + 1))


def _have_one_stem(a: str, b: str) -> bool:
    if a[:3] != b[:3]:  # as for nearly all pairs, which this settles sooner
        return False
    n = min(max(min(len(a), len(b)) - 1, 3), 5)  # "city" and "cities" share three
    return a[:n] == b[:n]


def words_of(text: str) -> Iterator[str]:
    """Yield the words of ``text`` that carry meaning, and each two that adjoin."""
    last = ""
    text = unicodedata.normalize("NFC", text.lower())
    for match in _token_pattern().findall(text):
        word = match[-1]
        if 1 < len(word) <= MAX_WORD and word not in STOP_WORDS and not word.isdigit():
            yield word
            if last and not _have_one_stem(last, word):
                yield f"{last} {word}"
            last = word
            continue
        last = ""
        if not word and any(match):
            for run, lengths in zip(match[:-1], UNSPACED.values(), strict=True):
                yield from _pieces(run, lengths)


def _bonus(word: str) -> float:
    """Return by how much a term is favored over its parts."""
    if " " in word:
        return PHRASE_BONUS
    is_unspaced = any(_token_pattern().findall(word + " .")[0][:-1])
    return 1 + len(word) / 8 if is_unspaced else 1.0


def _are_alike(a: str, b: str) -> bool:
    """Tell whether two words are forms of one, or pieces of one run of text."""
    if CHINESE.match(a):
        return bool(set(a) & set(b))
    if _bonus(a) > 1:
        return any(a[i : i + 3] in b for i in range(len(a) - 2))
    return _have_one_stem(a, b)


def without_repeats(terms: Iterable[str]) -> Iterator[str]:
    """Yield the terms that have no word like one of an earlier term."""
    used: list[str] = []
    for term in terms:
        if not any(_are_alike(a, b) for a in term.split() for b in used):
            used += term.split()
            yield term


def telling_words(
    texts: Sequence[str], groups: Array, n_groups: int, analyzer: Analyzer | None
) -> list[list[str]]:
    """Return the most telling terms of each group; -1 in ``groups`` is none.

    A term tells by how often it is in the group, times the logarithm of how much more
    often that is than elsewhere: its part in the Kullback-Leibler divergence.
    """
    has_text = np.fromiter(map(bool, texts), bool, len(texts))
    groups = np.where(has_text, groups, -1)
    rows = sample_groups(groups, TEXTS_PER_GROUP, np.random.default_rng(0))
    terms: list[list[str]] = [[] for _ in range(n_groups)]
    for row, group in zip(rows.tolist(), groups[rows].tolist(), strict=True):
        terms[group] += set((analyzer or words_of)(texts[row][:MAX_LENGTH]))
    counts = [Counter(own) for own in terms]
    sizes = np.bincount(groups[rows], minlength=n_groups)
    overall = Counter[str]()
    for own in counts:
        overall.update(own)

    are_most = np.bincount(groups + 1, minlength=n_groups + 1)[1:] > has_text.sum() / 2

    def ranked(own: Counter[str], size: int, is_most: bool) -> list[str]:
        # A rare word may tell a small group apart, but it is no name for most of a map.
        least = min(max(2, (0.15 if is_most else 0.02) * size), size)
        merits = {}
        for term, count in own.items():
            if count >= least and term.strip() and term not in STOP_WORDS:
                share = count / size
                elsewhere = (overall[term] - count + 1) / (len(rows) - size + 1)
                if size == len(rows):  # there is no other group
                    elsewhere = 1 / (size + 1)
                if share > 1.5 * elsewhere:
                    merits[term] = share * math.log(share / elsewhere) * _bonus(term)
        return sorted(merits, key=lambda term: (-merits[term], term))

    return [
        list(islice(without_repeats(ranked(own, size, is_most)), N_WORDS))
        for own, size, is_most in zip(counts, sizes.tolist(), are_most, strict=True)
    ]


def word_features(
    texts: Sequence[str], words: Sequence[str], analyzer: Analyzer | None
) -> Features:
    """Return, as columns of 0 and 1, which of the ``texts`` have each word."""
    column_of = {word: column for column, word in enumerate(words)}
    columns = []
    ends = [0]
    for text in texts:
        found = column_of.keys() & (analyzer or words_of)(text)
        columns += sorted(column_of[word] for word in found)
        ends.append(len(columns))
    entries = np.ones(len(columns)), columns, ends
    matrix = sp.csr_array(entries, shape=(len(texts), len(words)))
    return Features(matrix, list(words))
