"""What is known of the rows besides their places, and what of it sets a group apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._utils import Array, dense, is_sparse
from .features import (
    MIN_EFFECT,
    N_TELLING,
    Effect,
    Features,
    effect_sizes,
    telling_features,
)
from .targets import Target
from .topics import Topic, find_topics, word_features
from .words import WordReader


@dataclass(frozen=True, eq=False)
class Contents:
    """All that groups of rows can be told by. -1 in ``groups`` is a row without one."""

    texts: Sequence[str] | None
    reader: WordReader
    target: Target
    tables: Sequence[Features]

    def only_texts(self) -> "Contents":
        """Return these contents without labels and columns."""
        return Contents(self.texts, self.reader, None, ())

    def topics(self, groups: Array, n_groups: int) -> list[Topic]:
        """Return the words of each group."""
        if self.texts is None:
            return [Topic([], []) for _ in range(n_groups)]
        return find_topics(self.texts, groups, n_groups, self.reader)

    def _column(self, feature: str) -> tuple[Array, bool]:
        """Return the values of a named feature, and whether it is stored sparsely."""
        table = next(
            t for t in self.tables if t.is_named and feature in (t.names or ())
        )
        column = table.matrix[:, [list(table.names or ()).index(feature)]]
        return dense(column).ravel().astype(float), is_sparse(column)

    def is_lack(self, effect: Effect) -> bool:
        """Tell whether an effect is only the want of something that few rows have."""
        return effect.size < 0 and self._column(effect.feature)[1]

    def rows_with(self, effect: Effect) -> Array:
        """Tell which rows lie on that side of the feature's mean."""
        values = self._column(effect.feature)[0]
        return np.sign(effect.size) * (values - values[np.isfinite(values)].mean()) > 0

    def named_effects(self, groups: Array, n_groups: int) -> list[list[Effect]]:
        """Return the largest effects of each group, in the columns that have names."""
        tables = [table for table in self.tables if table.is_named]
        return telling_features(tables, groups, n_groups)

    def _features(self, groups: Array, n_groups: int) -> list[list[Effect]]:
        """Return those effects; a nameless column comes only before the weak ones."""
        tables = [table for table in self.tables if not table.is_named]
        found = []
        for named, nameless in zip(
            self.named_effects(groups, n_groups),
            telling_features(tables, groups, n_groups),
            strict=True,
        ):
            strong = [effect for effect in named if abs(effect.size) >= MIN_EFFECT]
            rest = sorted(named[len(strong) :] + nameless, key=lambda e: -abs(e.size))
            found.append((strong + rest)[:N_TELLING])
        return found

    def effects(self, groups: Array, n_groups: int) -> list[list[Effect]]:
        """Return the words of each group if it has any, else its telling features."""
        words = [topic.words[:N_TELLING] for topic in self.topics(groups, n_groups)]
        effects = (
            [[] for _ in words] if all(words) else self._features(groups, n_groups)
        )
        if self.texts is not None and any(words):
            terms = list(dict.fromkeys(term for own in words for term in own))
            table = word_features(self.texts, terms, self.reader)
            sizes = effect_sizes(table.matrix, groups, n_groups)
            for group, own in enumerate(words):
                effects[group] = [
                    Effect(term, float(sizes[group, terms.index(term)])) for term in own
                ] or effects[group]
        return effects
