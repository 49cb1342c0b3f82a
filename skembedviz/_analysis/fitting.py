"""Making a study: from coordinates, from an estimator, or of rows added to a map."""

import warnings
from collections.abc import Sequence

from sklearn.base import BaseEstimator

from .._neighbors import Metric, check_new_rows
from .._reducers import Embedded, embed, flatten
from .._utils import MatrixLike, as_supervision, in_column_order
from .added import AddedMap, AddedStudy
from .annotations import Annotations
from .maps import Map, Reference
from .methods import step_statements
from .scoring import Scoring, check_embedding
from .study import Fit, Study, sample_points


def embedding_study(
    embedding: MatrixLike,
    X: MatrixLike | None,
    metric: Metric,
    annotations: Annotations,
    scoring: Scoring,
) -> Study:
    """Return the study of coordinates that are already computed."""
    reference = Reference(X, scoring.search(metric))
    return Study(Map(embedding, reference, scoring), annotations)


def estimator_study(
    estimator: BaseEstimator,
    X: MatrixLike,
    annotations: Annotations,
    *,
    reference: str = "auto",
    components: Sequence[int] = (0, 1),
    scoring: Scoring,
) -> tuple[Study, Embedded]:
    """Embed and score ``X``. Input that cannot be scored must not cost the fit."""
    result = embed(
        estimator,
        X,
        None if annotations.y is None else as_supervision(annotations.y),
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
    fit = Fit(
        chain=result.chain,
        raw_X=X,
        reference=result.reference,
        reference_name=result.reference_name,
        points=sample_points(embedding),
        steps=step_statements(result.chain, was_fitted=result.fit_time is None),
        is_of_these_rows=result.fit_time is not None
        and not flatten(result.estimator)[-1].is_frozen,
    )
    return Study(fitted, annotations, fit), result


def added_study(base: Study, X_new: MatrixLike, annotations: Annotations) -> AddedStudy:
    """Place new rows on the map of ``base``, with the steps that made it."""
    if base.fit is None or base.chain is None:
        raise ValueError(
            "add needs the fitted reducer. Make the map with from_estimator and a "
            "reducer with transform, such as FastTSNE, and leave its embedding "
            "and X as they are."
        )
    X_new = in_column_order(X_new, base.raw_X)
    rows, placed = base.chain.place(X_new)
    rows = in_column_order(rows, base.X)
    if base.map.matrix is not None:
        check_new_rows(rows, base.map.matrix, base.metric)
    embedding = check_embedding(placed)[0]
    reference = Reference(rows, base.map.reference.search, is_added=True)
    added = AddedMap(embedding, reference, base.map.scoring, base=base.map)
    fit = base.fit._replace(
        raw_X=X_new,
        reference=rows,
        points=sample_points(embedding),
        is_of_these_rows=False,
    )
    return AddedStudy(added, annotations, fit, base=base)
