"""Making a study: from coordinates, from an estimator, or of rows added to a map."""

import warnings
from collections.abc import Sequence

from sklearn.base import BaseEstimator

from .._neighbors import Metric, check_new_rows
from .._reducers import Embedded, embed
from .._utils import ColumnLike, MatrixLike, Table, as_supervision, in_column_order
from .added import AddedMap
from .coordinates import check_embedding
from .maps import Map
from .origin import Origin, landmarks_of
from .reference import Reference
from .scoring import Scoring
from .study import Study


def embedding_study(
    embedding: MatrixLike,
    y: ColumnLike | None = None,
    *,
    X: MatrixLike | None = None,
    metric: Metric = "euclidean",
    texts: ColumnLike | None = None,
    data: Table | None = None,
    index: ColumnLike | None = None,
    scoring: Scoring,
) -> Study:
    """Return the study of coordinates that are already computed."""
    reference = Reference(X, scoring.search(metric))
    return Study(Map(embedding, reference, scoring), y, texts, data, index)


def estimator_study(
    estimator: BaseEstimator,
    X: MatrixLike,
    y: ColumnLike | None = None,
    *,
    texts: ColumnLike | None = None,
    data: Table | None = None,
    index: ColumnLike | None = None,
    reference: str = "auto",
    components: Sequence[int] = (0, 1),
    scoring: Scoring,
) -> tuple[Study, Embedded]:
    """Embed and score ``X``. Input that cannot be scored must not cost the fit."""
    result = embed(
        estimator,
        X,
        None if y is None else as_supervision(y),
        reference=reference,
        metric=scoring.metric,
        min_components=max(components) + 1,
    )
    embedding = check_embedding(result.embedding, components)[0]
    search = scoring.search(result.metric)
    fitted = Map(
        embedding, Reference(result.reference, search, result.neighbors), scoring
    )
    try:
        report = fitted.report(components)
    except (ValueError, TypeError) as error:
        warnings.warn(
            "The map is drawn without scores; pass another reference or metric, or "
            f"n_neighbors=None. {error}",
            stacklevel=4,
        )
        fitted = fitted.with_report(None)
    else:
        if report is not None:
            result.warn_if_other_rows(report.trustworthiness)
    origin = Origin(
        chain=result.chain,
        given=X,
        reference=result.reference,
        reference_name=result.reference_name,
        landmarks=landmarks_of(embedding),
    )
    return Study(fitted, y, texts, data, index, origin), result


def added_study(
    base: Study,
    X_new: MatrixLike,
    y: ColumnLike | None = None,
    *,
    texts: ColumnLike | None = None,
    data: Table | None = None,
    index: ColumnLike | None = None,
) -> Study:
    """Place new rows on the map of ``base``, with the steps that made it."""
    if base.origin is None or base.chain is None:
        raise ValueError(
            "add needs the fitted reducer. Make the map with from_estimator and a "
            "reducer that has transform, such as FastTSNE, and leave its embedding "
            "and X as they are."
        )
    X_new = in_column_order(X_new, base.given)
    rows, placed = base.chain.place(X_new)
    rows = in_column_order(rows, base.X)
    if base.map.matrix is not None:
        check_new_rows(rows, base.map.matrix, base.metric)
    embedding = check_embedding(placed)[0]
    reference = Reference(rows, base.map.reference.search, is_added=True)
    added = AddedMap(embedding, reference, base.map.scoring, base=base.map)
    origin = base.origin._replace(
        given=X_new, reference=rows, landmarks=landmarks_of(embedding)
    )
    return Study(added, y, texts, data, index, origin, base)
