import pytest
from matplotlib.legend import Legend
from sklearn.cluster import DBSCAN
from sklearn.decomposition import PCA

from skembedviz import EmbeddingComparisonDisplay, JLProjection
from tests.helpers import NeverFitted, drawn


def test_comparison_shares_colors_and_one_key(digits):
    methods = {f"m{i}": JLProjection(2, random_state=i) for i in range(4)} | {
        "PCA": PCA(2)
    }
    X, y = digits.data[:200], digits.target[:200]
    display = drawn(EmbeddingComparisonDisplay.from_estimators(methods, X, y))
    panels = list(display.displays_.values())
    assert [ax.get_title() for ax in display.axes_] == list(methods)
    assert display.figure_.findobj(Legend) == [display.legend_]
    assert all(panel.colors_ == panels[0].colors_ for panel in panels)
    assert display.scores_["distance_spearman"].argmax() == 4
    assert (
        f"correlation {panels[4].report.distance_spearman:.2f}"
        in panels[4].caption_.get_text()
    )
    drawn(display.plot(color_by="recall"))
    assert [panel.scatter_.get_clim() for panel in panels] == [(0, 1)] * 5
    assert (
        sum(len(ax.child_axes) for ax in display.axes_) == 1 and display.legend_ is None
    )
    with pytest.raises(ValueError, match="yields no embedding"):
        EmbeddingComparisonDisplay.from_estimators(
            {"a": NeverFitted(), "b": DBSCAN()}, X
        )
    with pytest.raises(ValueError, match="5 axes"):
        display.plot(display.axes_[:2])
