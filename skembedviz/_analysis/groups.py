"""The regions and the clusters of a study under their names, from coarse to fine."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from .._stats import MAX_REGIONS
from .._utils import Array, most_common
from .contents import Contents
from .names import Name, name_groups
from .study import Reading, Study, key_of
from .targets import Classes

CHILDREN = 4  # regions to a parent
FINER = 3  # times as many topics at each further level
ROWS_PER_TOPIC = 15  # at the finest level, on average


class Named(NamedTuple):
    """The group of each row, -1 for none, and the name of each group."""

    labels: Array
    names: Sequence[Name]

    def classes(self) -> Classes:
        """Return the groups as something to color and label by."""
        n = len(self.names)
        texts = [name.text for name in self.names]
        return Classes(list(range(n)), self.labels % (n + 1), texts, is_generated=True)

    def holders_of(self, labels: Array) -> Array:
        """Return which of these groups has most rows of each of some others."""
        return most_common(labels[labels >= 0], self.labels[labels >= 0])


class Same:
    """A key for an object that need not have a hash, such as a user's function."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and other.value is self.value


def naming_key(study: Study, reading: Reading) -> tuple[Hashable, ...]:
    """Return all that our names depend on, apart from the study."""
    target = study.target(reading)
    class_names = tuple(target.names) if isinstance(target, Classes) else None
    words = reading.stop_words
    return (
        frozenset(reading.components),
        reading.n_regions,
        key_of(target),
        class_names,
        Same(words) if callable(words) else frozenset(words or ()),
    )


def _once(study: Study, reading: Reading, level: Hashable, find: Callable) -> Named:
    return study.results.once(("names", level, *naming_key(study, reading)), find)


def found_regions(study: Study, reading: Reading) -> Named:
    """Return the regions as we found and named them."""
    labels = study.regions(reading).labels

    def find() -> Named:
        return Named(labels, name_groups(study.contents(reading), labels, "region"))

    return _once(study, reading, "region", find)


def _made_of_regions(study: Study, reading: Reading, labels: Array, noun: str) -> Named:
    """Name some groups, by their largest regions where they are too mixed."""
    parts: list[list[Name]] = [[] for _ in range(labels.max() + 1)]
    if study.texts is not None and study.lead is None:
        regions = found_regions(study, reading)
        holders = Named(labels, [Name("")] * len(parts)).holders_of(regions.labels)
        for name, holder in zip(regions.names, holders, strict=True):
            parts[holder].append(name)
    return Named(labels, name_groups(study.contents(reading), labels, noun, parts))


def named_clusters(study: Study, reading: Reading) -> Named:
    """Return the clusters, or raise if the gaps cannot be judged."""
    labels = study.cluster_labels(reading)
    return _once(
        study,
        reading,
        "cluster",
        lambda: _made_of_regions(study, reading, labels, "cluster"),
    )


def parents(study: Study, reading: Reading) -> Named:
    """Return the coarser cut of the tree that the regions lie in."""
    count = -(-(int(study.regions(reading).labels.max()) + 1) // CHILDREN)

    def find() -> Named:
        labels = study.map.tree(reading.components).labels(count)
        return _made_of_regions(study, reading, labels, "part")

    return _once(study, reading, "parent", find)


def finer_counts(study: Study, reading: Reading) -> list[int]:
    """Return how many topics each level below the regions has; none without texts."""
    if study.texts is None or study.region_source(reading):
        return []
    most = min(MAX_REGIONS, len(study.map.drawn_rows) // ROWS_PER_TOPIC)
    counts = [int(study.regions(reading).labels.max()) + 1]
    while 2 * counts[-1] <= most:
        counts.append(min(FINER * counts[-1], most))
    return counts[1:]


def finer_topics(study: Study, reading: Reading, count: int) -> Named:
    """Return a cut of the tree into about ``count`` topics, each within one region."""

    def find() -> Named:
        regions = study.regions(reading).labels
        cut = study.map.tree(reading.components).labels(count)
        pairs = np.where(cut < 0, -1, cut * (regions.max() + 1) + regions)
        labels = np.unique(pairs, return_inverse=True)[1] - int(cut.min() < 0)
        contents = Contents(study.texts, study.reader(reading), None, ())
        return Named(labels, name_groups(contents, labels, "topic"))

    return _once(study, reading, count, find)
