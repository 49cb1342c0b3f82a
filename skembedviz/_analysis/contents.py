"""What is known of the rows besides their places, and what of it sets a group apart."""

from collections.abc import Sequence
from dataclasses import dataclass

from .._utils import Array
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


def _is_of(effect: Effect, column: str | None) -> bool:
    return column is not None and f"{effect.feature}=".startswith(f"{column}=")


@dataclass(frozen=True, eq=False)
class Contents:
    """All that groups of rows can be told by. -1 in ``groups`` is a row without one."""

    texts: Sequence[str] | None
    reader: WordReader
    target: Target
    tables: Sequence[Features]

    def topics(self, groups: Array, n_groups: int) -> list[Topic]:
        """Return the words of each group."""
        if self.texts is None:
            return [Topic([], []) for _ in range(n_groups)]
        return find_topics(self.texts, groups, n_groups, self.reader)

    def named_effects(self, groups: Array, n_groups: int) -> list[list[Effect]]:
        """Return the largest effects of each group, in the columns that have names."""
        tables = [table for table in self.tables if table.is_named]
        return telling_features(tables, groups, n_groups)

    def _features(
        self, groups: Array, n_groups: int, own_column: str | None
    ) -> list[list[Effect]]:
        """Return those effects; a nameless column comes only before the weak ones."""
        tables = [table for table in self.tables if not table.is_named]
        found = []
        for named, nameless in zip(
            self.named_effects(groups, n_groups),
            telling_features(tables, groups, n_groups),
            strict=True,
        ):
            named = [effect for effect in named if not _is_of(effect, own_column)]
            strong = [effect for effect in named if abs(effect.size) >= MIN_EFFECT]
            rest = sorted(named[len(strong) :] + nameless, key=lambda e: -abs(e.size))
            found.append((strong + rest)[:N_TELLING])
        return found

    def effects(
        self, groups: Array, n_groups: int, own_column: str | None = None
    ) -> list[list[Effect]]:
        """Return the words of each group if it has any, else its telling features.

        The column that made the groups tells nothing of them.
        """
        words = [topic.words[:N_TELLING] for topic in self.topics(groups, n_groups)]
        effects = (
            [[] for _ in words]
            if all(words)
            else self._features(groups, n_groups, own_column)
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
