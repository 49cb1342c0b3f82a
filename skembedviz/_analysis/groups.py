"""The regions and the clusters of a study: their names, and their descriptions."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._stats import MAX_REGIONS
from .._utils import Array, format_count, largest_first, most_common
from .cache import ByIdentity
from .features import SMALL_EFFECT, Effect
from .names import Descriptors, Name, coverage, name_groups
from .statements import Statement, gap_statements
from .study import MAX_NAMED_REGIONS, Study
from .targets import Classes

CHILDREN = 4  # regions to a parent
NAMED_PARENTS = 30  # at most, where a figure names them: about as many as fit
FINER = 3  # times as many topics at each further level
ROWS_PER_TOPIC = 15  # at the finest level, on average

if TYPE_CHECKING:
    from pandas import DataFrame


class NamedGroups(NamedTuple):
    """The group of each row, -1 for none, and the name of each group."""

    labels: Array
    names: Sequence[Name]

    def classes(self) -> Classes:
        """Return the groups as something to color and label by."""
        n = len(self.names)
        texts = [name.text for name in self.names]
        return Classes(list(range(n)), self.labels % (n + 1), texts, is_generated=True)

    def parents_of(self, labels: Array) -> Array:
        """Return which of these groups has most rows of each of some others."""
        return most_common(labels[labels >= 0], self.labels[labels >= 0])


def naming_key(study: Study) -> tuple[Hashable, ...]:
    """Return all that our names depend on, apart from the study."""
    target = study.target
    class_names = tuple(target.names) if isinstance(target, Classes) else None
    return (
        frozenset(study.components),
        study.settings.n_regions,
        target.key if isinstance(target, Classes) else None,
        class_names,
        study.settings.words_key,
    )


def _once(study: Study, level: Hashable, find: Callable) -> NamedGroups:
    return study.cache.once(("names", level, *naming_key(study)), find)


def found_regions(study: Study) -> NamedGroups:
    """Return the regions as we found and named them."""
    labels = study.regions().labels

    def find() -> NamedGroups:
        finer = None
        if study.texts is not None:
            count = min(FINER * (int(labels.max()) + 1), MAX_REGIONS)
            finer = study.map.tree(study.components).labels(count)
        own = study.naming_rows(labels)
        names = name_groups(study.descriptors(), own, "region", subgroups=finer)
        return NamedGroups(labels, names)

    return _once(study, "region", find)


def _made_of_regions(study: Study, labels: Array, noun: str) -> NamedGroups:
    """Name some groups, by their largest regions where they are too mixed."""
    parts: list[list[Name]] = [[] for _ in range(labels.max() + 1)]
    finer = None
    if study.texts is not None and study.owner_of("region") is study:
        regions = found_regions(study)
        finer = regions.labels
        parents = NamedGroups(labels, [Name("")] * len(parts)).parents_of(
            regions.labels
        )
        for name, parent in zip(regions.names, parents, strict=True):
            parts[parent].append(name)
    return NamedGroups(
        labels, name_groups(study.descriptors(), labels, noun, parts, finer)
    )


def named_clusters(study: Study) -> NamedGroups:
    """Return the clusters, or raise if the gaps cannot be judged."""
    labels = study.cluster_labels()
    return _once(
        study,
        "cluster",
        lambda: _made_of_regions(study, labels, "cluster"),
    )


def parent_regions(study: Study) -> NamedGroups:
    """Return the coarser cut of the tree that the regions lie in."""
    count = -(-study.n_regions // CHILDREN)
    if study.texts is not None and study.n_regions > MAX_NAMED_REGIONS:
        count = min(study.n_regions // 2, NAMED_PARENTS)

    def find() -> NamedGroups:
        regions = study.regions().labels
        cut = study.map.tree(study.components).labels(count)
        # A region that the data chose may reach across that cut, and stays whole.
        is_drawn, labels = regions >= 0, np.full(len(regions), -1)
        parents = most_common(regions[is_drawn], cut[is_drawn])
        labels[is_drawn] = largest_first(parents[regions[is_drawn]])
        return _made_of_regions(study, labels, "part")

    return _once(study, "parent", find)


def finer_counts(study: Study) -> list[int]:
    """Return how many topics each level below the regions has; none without texts."""
    if study.texts is None or study.owner_of("region") is not study:
        return []
    most = min(MAX_REGIONS, len(study.map.drawn_rows) // ROWS_PER_TOPIC)
    counts = [study.n_regions]
    while 2 * counts[-1] <= most:
        counts.append(min(FINER * counts[-1], most))
    return counts[1:]


def finer_topics(study: Study, count: int) -> NamedGroups:
    """Return a cut of the tree into about ``count`` topics, each within one region."""

    def find() -> NamedGroups:
        regions = study.regions().labels
        cut = study.map.tree(study.components).labels(count)
        pairs = np.where(cut < 0, -1, cut * (regions.max() + 1) + regions)
        labels = np.unique(pairs, return_inverse=True)[1] - int(cut.min() < 0)
        descriptors = Descriptors(study.texts, study.tokenizer(), None, (), study.terms)
        return NamedGroups(labels, name_groups(descriptors, labels, "topic"))

    return _once(study, count, find)


def _is_the_class(effect: Effect, name: str) -> bool:
    """Tell whether a category is the very class, as if ``y`` is in ``data`` too."""
    return effect.shares == (1, 0) and effect.is_category(name)


def _listed(effects: list[Effect]) -> str:
    effects = [effect for effect in effects if abs(effect.size) >= SMALL_EFFECT][:3]
    separator = "; " if any(effect.shares for effect in effects) else ", "
    return separator.join(effect.in_full() for effect in effects)


def index_of_groups(groups: Classes, by: str) -> Any:
    """Return the index of a frame with a line for each group that has rows."""
    import pandas as pd

    keys = [groups.classes[code] for code in groups.present]
    return pd.Index(keys, name=by, tupleize_cols=False)


def describe_classes(
    study: Study, groups: Classes, by: str, own_column: str | None = None
) -> "DataFrame":
    """Return a line for each group that has rows, under an index named ``by``.

    ``own_column`` is the user's column that the groups are, and so cannot describe.
    """
    import pandas as pd

    present = groups.present.tolist()
    all_effects = study.descriptors().effects(
        groups.labels, len(groups.classes), own_column
    )
    effects = [
        [e for e in all_effects[code] if not _is_the_class(e, groups.names[code])]
        for code in present
    ]
    typical = study.typical_rows(groups.labels)
    columns: dict[str, Any] = {
        "name": [groups.names[code] for code in present],
        "size": groups.counts[present],
        "sets_apart": [_listed(own) for own in effects],
        "effect_sizes": [{e.feature: e.size for e in own} for own in effects],
        "typical_row": [typical[code] for code in present],
    }
    if study.texts is not None:
        columns["typical_text"] = [study.texts[typical[code]] for code in present]
    return pd.DataFrame(columns, index=index_of_groups(groups, by))


def describe_named(study: Study, groups: NamedGroups, by: str) -> "DataFrame":
    """Return the lines of our own groups: ``by`` is "region" or "cluster"."""
    frame = describe_classes(study, groups.classes(), by)
    present = frame.index.to_numpy()
    if by == "region" and (report := study.regions().report):
        cohesion = report.cohesion
        if not np.array_equal(groups.labels, report.region_labels):
            cohesion = study.map.tree(study.components).cohesion(groups.labels)
        frame["cohesion"] = cohesion[present]
        if report.cluster_labels is not None:
            frame["cluster"] = report.cluster_labels[frame["typical_row"]]
    if study.fitted is not study:  # whose names are of the fitted rows
        return frame
    descriptors = study.descriptors()
    frame["coverage"] = [
        coverage(
            groups.names[group], descriptors, np.flatnonzero(groups.labels == group)
        )
        for group in present
    ]
    if by == "region" and study.owner_of("region") is study:
        coarse = parent_regions(study)
        parents = coarse.parents_of(groups.labels)[present]
        frame["parent_region"] = parents
        frame["parent"] = [coarse.names[parent].text for parent in parents]
    return frame


def _from_mapping(found: NamedGroups, given: Mapping) -> dict[int, Any]:
    by_name = {name.text: region for region, name in enumerate(found.names)}
    names = {}
    for key, name in given.items():
        is_number = isinstance(key, Integral) and 0 <= int(key) < len(found.names)
        if not (is_number or key in by_name):
            raise ValueError(
                f"region_names has the key {key!r}, which is neither the number of a "
                f"region (0 to {len(found.names) - 1}) nor the name that we gave one. "
                "describe('region') lists both."
            )
        names[int(key) if is_number else by_name[key]] = name
    return names


def _from_function(study: Study, function: Callable) -> dict[int, Any]:
    """Ask once for each region, for it may be a paid call."""

    def ask() -> dict[int, Any]:
        frame = describe_named(study, found_regions(study), "region")
        return {region: function(line) for region, line in frame.iterrows()}

    key = "user names", ByIdentity(function), *naming_key(study)
    return study.cache.once(key, ask)


def _user_names(study: Study) -> dict[int, str]:
    """Return the user's name of each region that has one."""
    given = study.settings.region_names
    if callable(given):
        names = _from_function(study, given)
    else:
        names = _from_mapping(found_regions(study), given or {})
    for region, name in names.items():
        if name is not None and not (isinstance(name, str) and name.strip()):
            raise ValueError(
                "region_names must give a region a name, or None to keep ours; region "
                f"{region} got {name!r:.60}."
            )
    return {region: name.strip() for region, name in names.items() if name is not None}


def named_groups(study: Study, grouping: str) -> NamedGroups:
    """Return the groups of one of our columns. Regions of one name share a number."""
    if (owner := study.owner_of(grouping)) is not study:
        labels, names = named_groups(owner, grouping)
        return NamedGroups(study.from_owner(labels), names)
    if grouping == "cluster":
        return named_clusters(study)
    if grouping == "parent_region":
        return parent_regions(study)
    found = found_regions(study)
    given = _user_names(study)
    if not given:
        return found
    texts = [given.get(region, name.text) for region, name in enumerate(found.names)]
    renamed = [
        name if text == name.text and texts.count(text) == 1 else Name(text)
        for name, text in zip(found.names, texts, strict=True)
    ]
    firsts = np.array([*map(texts.index, texts), -1])
    return NamedGroups(firsts[found.labels], renamed)


def region_labels(study: Study) -> Array:
    """Return the region of each row. Names are made only if some may merge regions."""
    if study.owner_of("region").settings.region_names is None:
        return study.regions().labels
    return named_groups(study, "region").labels


def region_statements(study: Study) -> list[Statement]:
    """State the count of regions, and how many clusters the input makes of them."""
    if study.owner_of("region") is not study:  # which has the verdict
        return []
    n_regions = int(np.count_nonzero(np.bincount(region_labels(study) + 1)[1:]))
    count = Statement(
        "regions",
        format_count(n_regions, "region"),
        "The map is cut into this many patches, to name them. A border between two "
        "need not be a real gap.",
        {"n_regions": n_regions},
    )
    return [count, *gap_statements(study.regions().report)]


def region_classes(study: Study) -> Classes:
    """Return the regions under their names."""
    return named_groups(study, "region").classes()


def finer_names(study: Study, count: int) -> Classes:
    """Return the names for a closer view.

    A region that the user named stays whole, and so does a part without words.
    """
    regions = named_groups(study, "region")
    finer = finer_topics(study, count)
    given = set(_user_names(study).values())
    parents = regions.parents_of(finer.labels)
    codes = [
        len(regions.names) + topic
        if name.words and regions.names[parent].text not in given
        else parent
        for topic, (name, parent) in enumerate(zip(finer.names, parents, strict=True))
    ]
    labels = np.array([*codes, -1])[finer.labels]
    return NamedGroups(labels, [*regions.names, *finer.names]).classes()
