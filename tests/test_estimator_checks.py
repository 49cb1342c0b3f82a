"""scikit-learn's own checks, with no expected failure."""

import pytest
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.utils import estimator_checks

from skembedviz import FastTSNE, JLCheckTransformer, JLProjection

ESTIMATORS = [
    FastTSNE(),
    JLProjection(),
    *(JLProjection(2, kind=kind) for kind in ("gaussian", "uniform", "sparse")),
    JLProjection(kind="orthogonal"),
    JLCheckTransformer(),
    JLCheckTransformer(n_components=2),
    JLCheckTransformer(PCA(1)),
    JLCheckTransformer(min_recall=0.9),
    JLCheckTransformer(
        TruncatedSVD(), n_components="search", min_recall=0.9, metric="cosine"
    ),
    JLCheckTransformer(PCA(), n_components="search", min_recall=0.9),
]
# The checks' data is too small for any reduction to pass, or for the perplexity.
pytestmark = pytest.mark.filterwarnings(
    "ignore::skembedviz.exceptions.DistortionWarning", "ignore:perplexity=30 needs"
)


@estimator_checks.parametrize_with_checks(ESTIMATORS)
def test_check_estimator(estimator, check):
    check(estimator)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize(
    "name",
    [
        "check_dataframe_column_names_consistency",
        "check_get_feature_names_out_error",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_global_set_output_transform_polars",
    ],
)
def test_checks_that_check_estimator_omits(estimator, name):
    getattr(estimator_checks, name)(type(estimator).__name__, estimator)
