"""Curves of recall, and panels that are turned onto the first."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.manifold import Isomap
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skembedviz import (
    EmbeddingComparisonDisplay,
    EmbeddingDisplay,
    JLProjection,
    NeighborRecallDisplay,
)
from skembedviz.metrics import neighbor_recall_curve, quality_report
from tests.helpers import drawn, names


def test_each_line_is_its_curve(B):
    scaled = {k: make_pipeline(StandardScaler(), PCA(k)) for k in (2, 9)}
    display = NeighborRecallDisplay.from_estimators(scaled, B)
    assert display.bands_ == {}
    reference = StandardScaler().fit_transform(B)
    for k, line in display.lines_.items():
        expected = neighbor_recall_curve(reference, clone(scaled[k]).fit_transform(B))
        assert_allclose(display.curves_[k], expected)
        assert_allclose(line.get_data(), expected)
    assert_allclose(*np.divide(display.chance_line_.get_data(), [[99], [1]]))


def test_the_area_is_lee_and_verleysens(G):
    maps = {"_same": G, "$part$": G[:, :2], "random": G[::-1]}
    display = drawn(NeighborRecallDisplay.from_embeddings(maps, X=G))
    k, recall = neighbor_recall_curve(G, G[:, :2], n_neighbors=range(1, 150))
    exact = ((299 * recall - k) / (299 - k) / k).sum() / (1 / k).sum()
    assert_allclose(list(display.areas_.values()), [1, exact, 0], atol=0.01)
    assert names(display)[0] == "_same (area 1.00)" and names(display)[-1] == "chance"


def test_a_sample_has_bands_that_hold_the_truth(G):
    display = NeighborRecallDisplay.from_embeddings(
        {"a": G[:, :2]}, X=G, max_samples=80
    )
    low, high = display.intervals["a"]
    truth = neighbor_recall_curve(G, G[:, :2])[1]
    assert ((low <= truth) & (truth <= high)).mean() > 0.8 and (high - low < 0.2).all()
    assert list(display.bands_) == ["a"] and "80 of them" in display.caption_.get_text()


def test_recall_against_the_dimension(B):
    methods = {"PCA": PCA(), "random": JLProjection(random_state=0)}
    display = NeighborRecallDisplay.from_estimators(
        methods, B, n_components=[50, 5], metric="cosine"
    )
    for name, (dimensions, recalls) in display.curves_.items():
        assert dimensions.tolist() == [5, 50]
        for k, recall in zip(dimensions, recalls, strict=True):
            Z = clone(methods[name]).set_params(n_components=k).fit_transform(B)
            assert (
                recall
                == quality_report(
                    B, Z, metric="cosine", embedding_metric="cosine"
                ).recall
            )
    assert display.areas_ is None and display.chance_line_ is None


def test_other_references_are_pointed_out_and_a_bad_map_is_named(B):
    methods = {"raw": PCA(2), "scaled": make_pipeline(StandardScaler(), PCA(2))}
    display = NeighborRecallDisplay.from_estimators(methods, B)
    assert "not all against one input" in display.caption_.get_text()
    with pytest.raises(ValueError, match="'short' cannot be scored"):
        NeighborRecallDisplay.from_embeddings({"short": B[1:]}, X=B)


@pytest.mark.parametrize("mirror", [1, -1])
def test_align_turns_and_mirrors_without_scaling(Z, mirror):
    Z = Z - Z.mean(axis=0)
    other = 3 * Z @ [[0.6, 0.8], [-0.8, 0.6]] * [mirror, 1]
    given = {"a": EmbeddingDisplay(Z), "b": EmbeddingDisplay(other)}
    display = EmbeddingComparisonDisplay(given).plot(align=True)
    first, second = display.displays_.values()
    for redraw in (lambda: None, display.plot, second.plot):
        redraw()
        assert_allclose(second.scatter_.get_offsets(), 3 * first.scatter_.get_offsets())
    assert second.embedding is other
    display.plot(align=False)
    assert_allclose(
        np.sort(second.scatter_.get_offsets(), axis=0), np.sort(other, axis=0)
    )


def test_another_name_for_the_euclidean_metric_is_one_reference():
    rows = np.random.default_rng(0).normal(size=(60, 5))
    methods = {"Isomap": Isomap(n_neighbors=20), "PCA": PCA(2)}
    caption = NeighborRecallDisplay.from_estimators(methods, rows).caption_.get_text()
    assert "not all against" not in caption and "minkowski" not in caption
