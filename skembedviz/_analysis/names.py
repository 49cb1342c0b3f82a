"""A name for each region or cluster, and what sets each group apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np

from .._utils import Array
from .features import (
    MIN_EFFECT,
    N_TELLING,
    Effect,
    Features,
    effect_sizes,
    telling_features,
)
from .targets import Classes, Target
from .words import Analyzer, telling_words, word_features

MAX_NAME = 30  # characters, past which a name takes no third word
MAX_WORDS = 3


@dataclass(frozen=True, eq=False)
class Contents:
    """What is known of the rows besides their places, by which groups are told."""

    texts: Sequence[str] | None
    analyzer: Analyzer | None  # None is ours
    target: Target
    tables: Sequence[Features]

    def _words(self, groups: Array, n_groups: int) -> list[list[str]]:
        if self.texts is None:
            return [[] for _ in range(n_groups)]
        return telling_words(self.texts, groups, n_groups, self.analyzer)

    def _majority_classes(self, groups: Array, n_groups: int) -> list[str | None]:
        """Return the class of over half the labeled rows of each group, if any."""
        target = self.target
        if not isinstance(target, Classes) or not target.classes:
            return [None] * n_groups
        known = (groups >= 0) & (target.codes < len(target.classes))
        counts = np.zeros((n_groups, len(target.classes)))
        np.add.at(counts, (groups[known], target.codes[known]), 1)
        return [
            target.names[row.argmax()] if row.max() > row.sum() / 2 else None
            for row in counts
        ]

    def names(self, groups: Array, n_groups: int, noun: str) -> list[str]:
        """Return a different name for each group; -1 in ``groups`` is none."""
        words = self._words(groups, n_groups)
        classes = self._majority_classes(groups, n_groups)
        is_named = all(own or name for own, name in zip(words, classes, strict=True))
        tables = [t for t in self.tables if t.is_named and not is_named]
        effects = telling_features(tables, groups, n_groups)
        names: list[str] = []
        for group in range(n_groups):
            features = [str(e) for e in effects[group] if abs(e.size) >= MIN_EFFECT]
            if words[group]:
                name = _first_unused(words[group], MAX_WORDS, names)
            elif majority := classes[group]:
                name = majority
            elif features:
                name = _first_unused(features, 2, names)
            else:  # among other names, a bare number would pass for one
                name = f"{noun} {group}" if any(classes) or any(words) else str(group)
            names.append(name)
        return _told_apart(names)

    def effects(self, groups: Array, n_groups: int) -> list[list[Effect]]:
        """Return the words of each group if it has any, else its telling features."""
        words = self._words(groups, n_groups)
        tables = [] if all(words) else self.tables
        effects = telling_features(tables, groups, n_groups)
        if self.texts is not None and any(words):
            terms = list(dict.fromkeys(term for own in words for term in own))
            table = word_features(self.texts, terms, self.analyzer)
            sizes = effect_sizes(table.matrix, groups, n_groups)
            for group, own in enumerate(words):
                effects[group] = [
                    Effect(term, float(sizes[group, terms.index(term)]))
                    for term in own[:N_TELLING]
                ] or effects[group]
        return effects


def _first_unused(terms: list[str], most: int, taken: list[str]) -> str:
    """Join the best terms; with a later one in the last place, if that is taken."""
    n = min(most, len(terms))
    while n > 1 and len(", ".join(terms[:n])) > MAX_NAME + 10 * (n == 2):
        n -= 1
    used = [set(name.split(", ")) for name in taken]
    for last in terms[n - 1 :]:
        if {*terms[: n - 1], last} not in used:
            return ", ".join([*terms[: n - 1], last])
    return ", ".join(terms[:n])


def _told_apart(names: list[str]) -> list[str]:
    """Add a letter to each name that several groups have: "1 (a)", "1 (b)"."""
    uses = Counter(names)
    seen = Counter[str]()
    result = []
    for name in names:
        rounds, letter = divmod(seen[name], 26)
        seen[name] += 1
        suffix = f" ({ascii_lowercase[letter]}{rounds or ''})"
        result.append(name + suffix if uses[name] > 1 else name)
    return result if len(set(result)) == len(result) else _told_apart(result)
