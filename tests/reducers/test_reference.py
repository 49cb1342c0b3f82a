"""The metric that "auto" stands for, and what is not the step or table it seems."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.manifold import Isomap
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, normalize

from skembedviz import EmbeddingDisplay, FastTSNE, JLCheckTransformer
from skembedviz.metrics import novelty_scores, quality_report

show = EmbeddingDisplay.from_estimator


@pytest.mark.parametrize("last", [FastTSNE(metric="cosine", max_iter=250), PCA(2)])
def test_texts_with_no_known_word_are_nobodys_neighbors(last):
    rng = np.random.default_rng(0)
    words = rng.integers(60, size=(600, 8)) + 60 * (np.arange(600) % 4)[:, None]
    texts = [" ".join(f"w{word}" for word in own) for own in words]
    texts[:15] = [f"unique{row}" for row in range(15)]
    model = make_pipeline(TfidfVectorizer(min_df=2), TruncatedSVD(20), last)
    display = show(model, texts)
    assert (
        display.metric == "cosine" and display.report.input_neighbors[15:].min() >= 15
    )
    assert display.caption_.get_text().splitlines()[1] == (
        "scored by cosine against TruncatedSVD's input · 15 empty rows"
    )
    with pytest.raises(ValueError, match="Row 3 is empty"):
        display.plot_neighbors(3)
    with pytest.warns(UserWarning, match="of all nearest neighbors"):
        assert show(model, texts, metric="euclidean").metric == "euclidean"


def test_only_a_later_cosine_or_unit_rows_overrule_the_euclidean_distance(G):
    unit, later = normalize(G).astype(np.float32), FastTSNE(metric="cosine", max_iter=9)
    assert show(PCA(2), unit).metric == "cosine"
    assert show(make_pipeline(PCA(3), later), G).metric == "cosine"
    assert show(PCA(2), 1.01 * unit).metric == show(PCA(2), G).metric == "euclidean"
    assert show(Isomap(metric="manhattan"), unit).metric == "manhattan"


class Namesake(TransformerMixin, BaseEstimator):
    """A step with attributes that are named as those of scikit-learn's own steps."""

    def fit(self, X, y=None):
        self.transformers_, self.best_estimator_ = {"column": None}, "a name"
        self.build_analyzer = self.score_func = None
        return self

    def transform(self, X):
        return X


def test_an_attribute_does_not_tell_the_type_of_a_step(G):
    display = show(make_pipeline(Namesake(), PCA(2)), G, color_by="region")
    assert display.report == quality_report(G, display.embedding)


@pytest.mark.integration
def test_skrubs_table_vectorizer(G):
    skrub = pytest.importorskip("skrub")
    table = pd.DataFrame(G, columns=list("abcde")).assign(kind=["x", "y"] * 150)
    display = show(make_pipeline(skrub.TableVectorizer(), PCA(2)), table, table["kind"])
    assert display.X.shape == (300, 6) and len(display.describe()) == 2
    assert display.add(table[:5]).report.n_samples == 5


class Endless:
    """Like an AnnData: each of its items is another of its kind."""

    shape, obsm = (300, 5), None

    def __len__(self):
        return 300

    def __getitem__(self, row):
        raise AssertionError("It was walked.")


@pytest.mark.parametrize(
    ("X", "hint"),
    [
        (Endless(), "adata.X"),
        (pl.LazyFrame({"a": [1]}), "collect"),
        ("table.csv", "got str"),
        (iter([]), "got list_iterator"),
        ({"a": [1, 2]}, "got dict"),
    ],
)
def test_what_is_no_table_is_refused_at_once(X, hint):
    for call in (
        lambda: show(PCA(2), X),
        lambda: EmbeddingDisplay(X).plot(),
        lambda: FastTSNE().fit(X),
        lambda: JLCheckTransformer().fit(X),
        lambda: quality_report(X, X),
        lambda: novelty_scores(X, metric=lambda a, b: 0),
    ):
        with pytest.raises(TypeError, match=f"must be an array.*{hint}"):
            call()


def test_the_users_own_first_step_may_read_anything(G):
    model = make_pipeline(FunctionTransformer(lambda _: G), PCA(2))
    assert show(model, Endless()).report.n_samples == 300
