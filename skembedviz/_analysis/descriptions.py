"""A table with a line for each class, region or cluster."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .features import Effect
from .groups import Named, parents
from .names import coverage
from .study import Reading, Study
from .targets import Classes

if TYPE_CHECKING:
    from pandas import DataFrame


def _is_the_class(effect: Effect, name: str) -> bool:
    """Tell whether a category is the very class, as if ``y`` is in ``data`` too."""
    return effect.shares == (1, 0) and effect.feature.endswith(f"={name}")


def _listed(effects: list[Effect]) -> str:
    separator = "; " if any(effect.shares for effect in effects) else ", "
    return separator.join(effect.in_full() for effect in effects)


def index_of_groups(groups: Classes, by: str) -> Any:
    """Return the index of a frame with a line for each group that has rows."""
    import pandas as pd

    keys = [groups.classes[code] for code in groups.present]
    return pd.Index(keys, name=by, tupleize_cols=False)


def describe_classes(
    study: Study, reading: Reading, groups: Classes, by: str
) -> "DataFrame":
    """Return a line for each group that has rows, under an index named ``by``."""
    import pandas as pd

    present = groups.present.tolist()
    own_column = None if groups.is_generated or by == "y" else by
    all_effects = study.contents(reading).effects(
        groups.labels, len(groups.classes), own_column
    )
    effects = [
        [e for e in all_effects[code] if not _is_the_class(e, groups.names[code])]
        for code in present
    ]
    typical = study.typical_rows(groups.labels, reading)
    columns: dict[str, Any] = {
        "name": [groups.names[code] for code in present],
        "size": groups.counts[present],
        "sets_apart": [_listed(own[:3]) for own in effects],
        "effect_sizes": [{e.feature: e.size for e in own} for own in effects],
        "typical_row": [typical[code] for code in present],
    }
    if study.texts is not None:
        columns["typical_text"] = [study.texts[typical[code]] for code in present]
    return pd.DataFrame(columns, index=index_of_groups(groups, by))


def describe_named(
    study: Study, reading: Reading, groups: Named, by: str
) -> "DataFrame":
    """Return the lines of our own groups: ``by`` is "region" or "cluster"."""
    frame = describe_classes(study, reading, groups.classes(), by)
    present = frame.index.to_numpy()
    if by == "region" and (report := study.regions(reading).report):
        cohesion = report.cohesion
        if not np.array_equal(groups.labels, report.region_labels):
            cohesion = study.map.tree(reading.components).cohesion(groups.labels)
        frame["cohesion"] = cohesion[present]
        if report.cluster_labels is not None:
            frame["cluster"] = report.cluster_labels[frame["typical_row"]]
    if study.base is not None:  # whose names are of the fitted rows
        return frame
    contents = study.contents(reading)
    frame["coverage"] = [
        coverage(groups.names[group], contents, np.flatnonzero(groups.labels == group))
        for group in present
    ]
    if by == "region" and study.lead is None:
        coarse = parents(study, reading)
        holders = coarse.holders_of(groups.labels)[present]
        frame["parent"] = [coarse.names[holder].text for holder in holders]
    return frame
