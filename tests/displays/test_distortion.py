import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from skembedviz import (
    DistortionCurveDisplay,
    DistortionDisplay,
    JLCheckTransformer,
    JLProjection,
)
from tests.helpers import drawn
from tests.reference import ratios


@pytest.mark.parametrize(("scale", "axis"), [(1, "linear"), (30, "log")])
def test_histogram_is_that_of_all_pairs(B, scale, axis):
    Z = scale * JLProjection(20, random_state=0).fit_transform(B)
    display = drawn(DistortionDisplay.from_embedding(Z, X=B, eps=0.2))
    shares, edges, _ = display.histogram_.get_data()
    assert_allclose(shares, np.histogram(ratios(B, Z), edges)[0] / 4950, atol=1e-3)
    assert display.ax_.get_xscale() == axis and shares.sum() == pytest.approx(1)
    band = display.band_.get_window_extent().transformed(
        display.ax_.transData.inverted()
    )
    assert_allclose(band.intervalx, [0.8, 1.2])


def test_shepard_diagram_has_the_true_distances(B):
    display = DistortionDisplay.from_embedding(B[:, :50], X=B).plot(kind="shepard")
    assert display.histogram_ is None and len(display.ax_.patches) == 1
    assert_allclose(display.scatter_.get_offsets().T, [pdist(B), pdist(B[:, :50])])


@pytest.mark.parametrize("rescale", [False, True])
def test_a_sampled_diagram_includes_the_worst_pair(digits, rescale):
    display = DistortionDisplay.from_estimator(
        JLProjection(5), digits.data, max_samples=500, kind="shepard", rescale=rescale
    )
    before, after = display.scatter_.get_offsets().T
    assert abs((after / before) ** 2 - 1).max() == pytest.approx(
        display.report.max_distortion
    )
    assert "sampled" in display.caption_.get_text()


def test_eps_and_reference_come_from_the_pipeline(B):
    pipe = make_pipeline(
        StandardScaler(), JLCheckTransformer(eps=0.4, random_state=0)
    ).fit(9 * B)
    display = DistortionDisplay.from_estimator(pipe, 9 * B)
    assert display.report == pipe[-1].report_
    assert "against JLCheckTransformer's input" in display.caption_.get_text()
    with pytest.raises(ValueError, match="needs distances"):
        DistortionDisplay(pipe[-1].report_).plot(kind="shepard")


@pytest.mark.parametrize("kind", ["histogram", "shepard"])
def test_nothing_to_show(B, kind):
    display = DistortionDisplay.from_embedding(
        np.ones((5, 1)), X=np.ones((5, 3)), kind=kind
    )
    assert "no pair to check" in drawn(display).caption_.get_text()
    for Z, share in ((B, "0.0%"), (0 * B, "100.0%")):
        display = drawn(DistortionDisplay.from_embedding(Z, X=B, kind=kind))
        assert display.caption_.get_text().startswith(share)


def test_one_of_a_kind_reads_in_the_singular(B):
    display = drawn(DistortionDisplay.from_embedding(B[:2, :1], X=B[:2]))
    assert "1 component · 1 pair, exact" in display.caption_.get_text()


@pytest.mark.parametrize(
    "estimator",
    [JLProjection(random_state=0), JLCheckTransformer(random_state=0), PCA()],
)
def test_curves(B, estimator):
    display = drawn(
        DistortionCurveDisplay.from_estimator(
            estimator, B, n_components=[80, 5], eps=0.3
        )
    )
    reducer = PCA if isinstance(estimator, PCA) else JLProjection
    errors = [
        abs(ratios(B, reducer(k, random_state=0).fit_transform(B)) - 1) for k in (5, 80)
    ]
    assert_allclose(
        display.worst_line_.get_xydata().T, [[5, 80], np.max(errors, axis=1)]
    )
    assert_allclose(
        display.percentile_line_.get_ydata(), np.quantile(errors, 0.99, axis=1), 0.01
    )
    k, eps = display.bound_line_.get_data()
    assert_allclose(k, 4 * np.log(100) / (eps**2 / 2 - eps**3 / 3), atol=1)


def test_a_shepard_diagram_is_square(B):
    ax = drawn(DistortionDisplay.from_embedding(B[:, :9], X=B, kind="shepard")).ax_
    assert ax.get_xlim() == ax.get_ylim()
    assert ax.bbox.width == pytest.approx(ax.bbox.height)


@pytest.mark.parametrize(
    "last", [FunctionTransformer(), FunctionTransformer(lambda X: X[:, 1:])]
)
def test_a_curve_has_one_reference(last):
    X, pipe = load_digits().data[:300], make_pipeline(PCA(whiten=True), last)
    display = DistortionCurveDisplay.from_estimator(pipe, X, n_components=[63, 64])
    assert "holds at none" in display.caption_.get_text()
    assert "against" not in display.caption_.get_text()
    with pytest.raises(ValueError, match="would change with the dimension"):
        DistortionCurveDisplay.from_estimator(
            pipe, X, n_components=[9], reference="last_step"
        )


def test_a_step_that_keeps_every_column_is_still_the_one_measured(G):
    pipe = make_pipeline(PCA(whiten=True), FunctionTransformer())
    assert not DistortionDisplay.from_estimator(pipe, G * [9, 1, 1, 1, 1]).report.holds


def test_a_curve_resizes_the_last_step_of_a_nested_pipeline(B):
    pipe = make_pipeline(PCA(40), make_pipeline(PCA(5)))
    display = DistortionCurveDisplay.from_estimator(
        pipe, B, n_components=[10, 20, 30], eps=1e-9
    )
    assert [report.n_components for report in drawn(display).reports] == [10, 20, 30]
