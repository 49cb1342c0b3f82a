"""A Display as tables: one of its rows, and one of its groups."""

from typing import Any

import numpy as np

from .._scene import FOUND, SCORES, Classes, MapOptions, Scene, row_scores
from .._utils import ColumnLike, as_column, check_choice, column_names, exact_array
from .coordinates import check_embedding
from .inputs import index_of
from .study import Study


def _by_position(column: ColumnLike) -> Any:
    """Return a column as a pandas Series with its dtype, but without its index."""
    import pandas as pd

    column = as_column(column)
    values = exact_array(column) if index_of(column) is None else column.array
    return pd.Series(values).infer_objects()


def _computed_columns(
    study: Study, scene: Scene, options: MapOptions
) -> dict[str, Any]:
    """Return the scores and the groups that are known by now, and compute no more."""
    columns: dict[str, Any] = {}
    if (report := scene.report) is not None:
        columns |= {name: row_scores(report, name, study.n_samples) for name in SCORES}
        if study.has("recall", frozenset(options.components), report.n_neighbors):
            columns["recall"] = study.full_recall(report.n_neighbors, options).values
    if study.has_regions(options):
        labels, regions = study.regions(options)
        names = study.found_groups("region", scene.target, options).names
        columns |= {"region": labels, "region_name": np.array([*names, None])[labels]}
        if regions is not None and regions.cluster_labels is not None:
            columns["cluster"] = regions.cluster_labels
    if study.has("novelty"):
        columns["novelty"] = study.novelty().values
    if study.has("agreement") and isinstance(scene.target, Classes):
        scores, suggested = study.agreement(scene.target)
        classes = np.fromiter([*scene.target.classes, None], dtype=object)
        columns["label_agreement"] = scores.values
        columns["suggested_y"] = _by_position(classes[suggested])
    return columns


def row_frame(study: Study, scene: Scene, options: MapOptions) -> Any:
    """Return a pandas frame with a line for each row."""
    import pandas as pd

    embedding, target = check_embedding(study.embedding)[0], scene.target
    columns = {f"component_{i}": column for i, column in enumerate(embedding.T)}
    if target is not None:
        columns["y"] = _by_position(study.y)
    if isinstance(target, Classes) and options.display_labels is not None:
        columns["label"] = np.array([*target.names, None])[target.codes]
    if study.given_texts is not None:
        columns["text"] = _by_position(study.given_texts)
    columns |= _computed_columns(study, scene, options)
    for name in column_names(study.data) or []:
        unused = name
        while unused in columns:
            unused = f"{unused}_data"
        columns[unused] = _by_position(study.data[name])
    return pd.DataFrame(columns, copy=True)


def _groups_of(study: Study, scene: Scene, by: str, options: MapOptions) -> Classes:
    """Return the classes, regions or clusters that ``describe`` is asked for."""
    check_choice(by, "by", ("auto", "y", *FOUND))
    if by == "auto" and isinstance(scene.groups, Classes):
        return scene.groups
    if by != "y":
        return study.found_groups(
            "region" if by == "auto" else by, scene.target, options
        )
    if not isinstance(scene.target, Classes):
        raise ValueError(
            'by="y" needs classes: pass y, and y_type="categorical" if it looks '
            "continuous."
        )
    return scene.target


def group_frame(study: Study, scene: Scene, by: str, options: MapOptions) -> Any:
    """Return a pandas frame with a line for each group that has rows."""
    import pandas as pd

    groups = _groups_of(study, scene, by, options)
    n, present = len(groups.classes), groups.present.tolist()
    codes = np.where(groups.codes < n, groups.codes, -1)
    all_effects = study.contents(None).effects(codes, n)
    effects = [all_effects[code] for code in present]
    typical = study.typical_rows(codes, options)
    columns: dict[str, Any] = {
        "name": [groups.names[code] for code in present],
        "size": groups.counts[present],
        "sets_apart": [
            ", ".join(f"{effect} (d={effect.size:+.1f})" for effect in own[:3])
            for own in effects
        ],
        "effect_sizes": [dict(own) for own in effects],
        "typical_row": [typical[code] for code in present],
    }
    if study.texts is not None:
        columns["typical_text"] = [study.texts[typical[code]] for code in present]
    if groups.noun == "region" and (report := study.regions(options).report):
        columns["cohesion"] = report.cohesion
        if report.cluster_labels is not None:
            columns["cluster"] = report.cluster_labels[columns["typical_row"]]
    name = groups.noun or ("y" if groups is scene.target else scene.color_by)
    keys = [groups.classes[code] for code in present]
    return pd.DataFrame(columns, index=pd.Index(keys, name=name, tupleize_cols=False))
