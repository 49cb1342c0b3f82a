"""A name for each region or cluster, which says what most of its rows are."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from .._utils import Array
from .features import (
    MIN_EFFECT,
    N_EFFECTS,
    Effect,
    Features,
    effect_sizes,
    largest_effects,
)
from .targets import Classes, Target
from .terms import Terms, Tokenizer
from .topics import (
    NO_TOPIC,
    Topic,
    blended_words,
    find_topics,
    of_texts,
    sampled_topics,
)

MAX_NAME = 30  # characters, past which a name takes no third word
MAX_PARTS = 3  # words or classes in a name
MOST = 0.5  # of a group's rows, that its name must be true of
PURE = 0.8  # of a group's rows, that the classes in its name must make up
MAJORITY = 0.6  # that they must make up at least, if nothing else names the group
LEAST_COVERAGE = 0.1  # by words; short texts on one topic share few
MIXED = "mixed: "
NO_TEXT = "no text"
# Columns such as "pca5", whose names tell a reader nothing.
COMPONENT = re.compile(r"(?i)(x|pca?|\w*svd|component|dim|emb\w*)[ _]?\d+")


@dataclass(frozen=True, eq=False)
class Descriptors:
    """All that can describe groups of rows. -1 in ``groups`` is a row without one."""

    texts: Sequence[str] | None
    tokenizer: Tokenizer
    target: Target
    tables: Sequence[Features]
    all_terms: Callable[[], Terms]  # of the whole texts, which a name does not wait for

    def topics(self, groups: Array, n_groups: int) -> list[Topic]:
        """Return the words that may name each group."""
        if self.texts is None:
            return [NO_TOPIC] * n_groups
        return sampled_topics(self.texts, groups, n_groups, self.tokenizer)

    def named_effects(self, groups: Array, n_groups: int) -> list[list[Effect]]:
        """Return the largest effects of each group, in the columns that have names."""
        tables = [table for table in self.tables if table.is_named]
        return largest_effects(tables, groups, n_groups)

    def _features(
        self, groups: Array, n_groups: int, own_column: str | None
    ) -> list[list[Effect]]:
        """Return those effects; a nameless column comes only before the weak ones."""
        tables = [table for table in self.tables if not table.is_named]
        found = []
        for named, nameless in zip(
            self.named_effects(groups, n_groups),
            largest_effects(tables, groups, n_groups),
            strict=True,
        ):
            named = [effect for effect in named if not effect.is_of_column(own_column)]
            strong = [effect for effect in named if abs(effect.size) >= MIN_EFFECT]
            rest = sorted(named[len(strong) :] + nameless, key=lambda e: -abs(e.size))
            found.append((strong + rest)[:N_EFFECTS])
        return found

    def _words(self, groups: Array, n_groups: int) -> list[list[Effect]]:
        """Return the telling words of each group, as shares of all its rows."""
        if self.texts is None:
            return [[] for _ in range(n_groups)]
        terms = self.all_terms()
        topics = find_topics(terms, of_texts(self.texts, groups), n_groups)
        words = sorted({word for topic in topics for word in topic.words[:N_EFFECTS]})
        if not words:
            return [[] for _ in range(n_groups)]
        has_word = terms.matrix[:, terms.columns_of(words)].astype(np.float32)
        sizes = effect_sizes(has_word, groups, n_groups)
        totals = np.bincount(has_word.indices, minlength=len(words))
        n_rows = np.bincount(groups + 1, minlength=n_groups + 1)[1:]

        def effect(group: int, word: str, count: int) -> Effect:
            column, n_others = words.index(word), len(groups) - n_rows[group]
            shares = count / n_rows[group], (totals[column] - count) / max(n_others, 1)
            return Effect(word, float(sizes[group, column]), shares=shares)

        return [
            [
                effect(group, word, topic.has_word[:, place].sum())
                for place, word in enumerate(topic.words[:N_EFFECTS])
            ]
            for group, topic in enumerate(topics)
        ]

    def effects(
        self, groups: Array, n_groups: int, own_column: str | None = None
    ) -> list[list[Effect]]:
        """Return the words of each group if it has any, else its telling features.

        The column that made the groups tells nothing of them.
        """
        words = self._words(groups, n_groups)
        if all(words):
            return words
        features = self._features(groups, n_groups, own_column)
        return [own or others for own, others in zip(words, features, strict=True)]


class Name(NamedTuple):
    """The text of a name, and what it claims of a row. A number claims nothing."""

    text: str
    words: Sequence[str] = ()  # that it has one of them
    classes: Sequence[int] = ()  # that it is of one of them
    effects: Sequence[Effect] = ()  # that it lies on that side in each
    is_empty: bool = False  # that it has no text


def _is_empty(descriptors: Descriptors, rows: Array) -> Array:
    texts = descriptors.texts or ()
    return np.array([not texts[row].strip() for row in rows.tolist()], dtype=bool)


def coverage(name: Name, descriptors: Descriptors, rows: Array) -> float:
    """Return the share of these rows that a name is true of; NaN without a claim."""
    if name.words and descriptors.texts is not None:
        terms = descriptors.all_terms()
        has_word = terms.matrix[rows][:, terms.columns_of(name.words)]
        return float(np.mean(np.diff(has_word.indptr) > 0))
    claims = [effect.holds()[rows] for effect in name.effects]
    if name.classes and isinstance(descriptors.target, Classes):
        claims.append(np.isin(descriptors.target.codes[rows], name.classes))
    if claims:
        return float(np.all(claims, axis=0).mean())
    return float(_is_empty(descriptors, rows).mean()) if name.is_empty else np.nan


def _first_unused(terms: Sequence[str], taken: Sequence[Name]) -> list[str]:
    """Return the best terms; with a later one in the last place, if that is taken."""
    n = min(MAX_PARTS, len(terms))
    while n > 1 and len(", ".join(terms[:n])) > MAX_NAME + 10 * (n == 2):
        n -= 1
    used = [set(name.words) for name in taken]
    for last in terms[n - 1 :]:
        if {*terms[: n - 1], last} not in used:
            return [*terms[: n - 1], last]
    return list(terms[:n])


def _by_words(
    topic: Topic,
    parts: Sequence[Name],
    subgroups: Array | None,
    n_rows: int,
    taken: Sequence[Name],
) -> Name | None:
    """Name a group by its words or, if those cover little, by its largest ``parts``."""
    if len(topic.rows) < min(MOST * n_rows, 50):
        return None
    if subgroups is not None and (words := blended_words(topic, subgroups)):
        words = words[:MAX_PARTS]
        return Name(MIXED + ", ".join(words), words)
    words = _first_unused(topic.words, taken) if topic.words else []
    share = topic.coverage(words) if words else 0.0
    of_parts = list(dict.fromkeys(part.words[0] for part in parts if part.words))
    if share < MOST and len(of_parts) > MAX_PARTS:
        words = _first_unused(of_parts, ())
        return Name(MIXED + ", ".join(words), words)
    prefix = MIXED if share < LEAST_COVERAGE else ""
    return Name(prefix + ", ".join(words), words) if words else None


def _by_one_class(descriptors: Descriptors, rows: Array) -> Name | None:
    """Name a group by the class of nearly all its rows, or of its labeled ones."""
    target = descriptors.target
    if not isinstance(target, Classes) or not target.classes:
        return None
    missing = len(target.classes)
    counts = np.bincount(target.codes[rows], minlength=missing + 1)[:-1]
    code = int(counts.argmax())
    if counts[code] >= PURE * len(rows) > 0:
        return Name(target.names[code], classes=[code])
    if counts[code] >= PURE * counts.sum() and counts[code] > 1:
        return Name(f"{target.names[code]} or unlabeled", classes=[code, missing])
    return None


def _by_classes(
    descriptors: Descriptors, rows: Array, share: float, must_tell: bool = False
) -> Name | None:
    """Name a group by two or three classes that make up a ``share`` of its labels.

    Of two classes in all, "mixed: no, yes" is true of any rows. A name that
    ``must_tell`` something is of classes that do not make up that share of all rows.
    """
    target = descriptors.target
    if not isinstance(target, Classes) or not target.classes:
        return None
    counts = np.bincount(target.codes[rows], minlength=len(target.classes) + 1)[:-1]
    largest = np.argsort(-counts, kind="stable")[:MAX_PARTS]
    largest = largest[counts[largest] > 0]
    are_enough = np.cumsum(counts[largest]) >= share * counts.sum()
    if len(largest) < 2 or not are_enough.any():
        return None
    codes = largest[: max(are_enough.argmax() + 1, 2)].tolist()
    if must_tell and target.counts[codes].sum() >= share * target.counts[:-1].sum():
        return None
    return Name(MIXED + ", ".join(target.names[code] for code in codes), classes=codes)


def _match(effects: Sequence[Effect], rows: Array) -> float:
    """Return the F1 score of having all these features, as a test for a group."""
    has_all = np.all([effect.holds() for effect in effects], axis=0)
    return 2 * has_all[rows].sum() / (has_all.sum() + len(rows))


def _by_features(
    descriptors: Descriptors,
    effects: Sequence[Effect],
    rows: Array,
    taken: Sequence[Name],
) -> Name | None:
    """Name a group by one or two features that hold for most of its rows."""

    def holds(*some: Effect) -> bool:
        return coverage(Name("", effects=some), descriptors, rows) > MOST

    strong = [e for e in effects if abs(e.size) >= MIN_EFFECT]
    true = [e for e in strong if not e.is_absence() and holds(e)]
    true = [e for e in true if not COMPONENT.fullmatch(e.feature)] or true
    if not true:
        return None
    first, *others = true
    pairs = [[first, e] for e in others if len(f"{first}, {e}") <= MAX_NAME + 10]
    choices = [pair for pair in pairs if holds(*pair)] or [[first]]
    if any(effect.shares for effect in true):
        # A second category must rule out rows that the first lets in.
        choices = sorted([[first], *choices], key=lambda some: -_match(some, rows))
    used = [set(map(str, name.effects)) for name in taken]
    chosen = next((c for c in choices if set(map(str, c)) not in used), choices[0])
    return Name(", ".join(map(str, chosen)), effects=chosen)


def _with_categories(
    names: list[Name], descriptors: Descriptors, groups: Array
) -> list[Name]:
    """Add a category or a gene to each name of a class that several groups have."""
    uses = Counter(name.text for name in names if name.classes)
    if max(uses.values(), default=0) < 2:
        return names
    longer: list[Name] = []
    for group, effects in enumerate(descriptors.named_effects(groups, len(names))):
        name, rows = names[group], np.flatnonzero(groups == group)
        others = [e for e in effects if e.shares and not e.is_category(name.text)]
        more = (
            _by_features(descriptors, others, rows, ()) if uses[name.text] > 1 else None
        )
        if more is not None:
            joined = name._replace(
                text=f"{name.text}, {more.text}", effects=more.effects
            )
            name = joined if coverage(joined, descriptors, rows) > MOST else name
        longer.append(name)
    return longer


def _made_unique(names: list[str]) -> list[str]:
    """Add a letter to each name that several groups have: "1 (a)", "1 (b)"."""
    uses = Counter(names)
    seen = Counter[str]()
    result = []
    for name in names:
        rounds, letter = divmod(seen[name], 26)
        seen[name] += 1
        suffix = f" ({ascii_lowercase[letter]}{rounds or ''})"
        result.append(name + suffix if uses[name] > 1 else name)
    return result if len(set(result)) == len(result) else _made_unique(result)


def name_groups(
    descriptors: Descriptors,
    groups: Array,
    noun: str,
    parts: Sequence[Sequence[Name]] | None = None,
    subgroups: Array | None = None,
) -> list[Name]:
    """Return a different name for each group; -1 in ``groups`` is none.

    ``parts`` has the names of the parts of each, from the largest. ``subgroups`` is a
    finer cut of the rows, by which a blend of topics is told from one topic.
    """
    n_groups = int(groups.max()) + 1
    topics = descriptors.topics(groups, n_groups)
    effects = None  # which take a pass over all columns, and are often not needed
    found: list[Name] = []
    for group, topic in enumerate(topics):
        rows = np.flatnonzero(groups == group)
        name = _by_words(
            topic, parts[group] if parts else (), subgroups, len(rows), found
        )
        name = name or _by_one_class(descriptors, rows)
        name = name or _by_classes(descriptors, rows, PURE, must_tell=True)
        if (
            name is None
            and descriptors.texts
            and _is_empty(descriptors, rows).mean() > MOST
        ):
            name = Name(NO_TEXT, is_empty=True)
        if name is None:
            effects = effects or descriptors.named_effects(groups, n_groups)
            name = _by_features(descriptors, effects[group], rows, found)
            if name is None or COMPONENT.fullmatch(name.effects[0].feature):
                name = (
                    _by_classes(descriptors, rows, PURE)
                    or _by_classes(descriptors, rows, MAJORITY)
                    or name
                )
        found.append(name or Name(""))
    if any(table.has_shares for table in descriptors.tables):
        found = _with_categories(found, descriptors, groups)
    # Among other names, a bare number would pass for one.
    prefix = (
        f"{noun} "
        if any(name.words or name.classes or name.is_empty for name in found)
        else ""
    )
    texts = [name.text or f"{prefix}{group}" for group, name in enumerate(found)]
    return [n._replace(text=t) for n, t in zip(found, _made_unique(texts), strict=True)]
