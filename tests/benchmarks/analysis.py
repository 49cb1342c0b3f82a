"""Regions, scores of single rows, and choices by recall: their cost and their hits."""

from functools import partial
from itertools import cycle, islice

import numpy as np
from scipy.ndimage import zoom
from sklearn.datasets import (
    load_digits,
)
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score

from skembedviz import EmbeddingDisplay, FastTSNE, JLCheckTransformer
from skembedviz.metrics import (
    label_agreement_scores,
    neighbor_recall_curve,
    novelty_scores,
    quality_report,
)

from .harness import case, measure, race, target


def tsne(X, seed=0):
    return FastTSNE(random_state=seed, n_jobs=-1).fit_transform(X)


@case
def region_cost(data):
    X, glosses = data.pca50(), data.glosses()

    def naming(X, Z):
        texts = list(islice(cycle(glosses), len(Z)))
        return partial(
            EmbeddingDisplay.from_embedding,
            Z,
            X=X,
            texts=texts,
            n_neighbors=None,
            n_jobs=-1,
        )

    Z, large = tsne(X), data.shifted_pca50(10**6)
    sides = {
        "FastTSNE": partial(tsne, X),
        "70,000 rows": naming(X, Z),
        "1 million rows": naming(large, large[:, :2]),
    }
    fit, few, many = race("Regions, gaps and names", sides, 3).values()
    target("share of the fit", few.seconds / fit.seconds, at_most=0.5)
    target("a million over 70,000", many.seconds / few.seconds, at_most=18)


@case
def row_scores(data):
    rng, pixels = np.random.default_rng(0), data.pixels()
    digits, digit_labels = load_digits(return_X_y=True)
    enlarged = [zoom(row.reshape(8, 8) / 16, 3.5, order=1).ravel() for row in digits]
    real, other, noise = (
        novelty_scores(pixels[:5000], new)
        for new in (pixels[60_000:], enlarged, rng.random((100, 784)))
    )
    print("\nNovelty against 5,000 Fashion-MNIST images")
    target("share of noise marked", (noise > 1).mean(), at_least=1)
    target("share of test images marked", (real > 1).mean(), at_most=0.02)
    is_other = np.arange(len(real) + len(other)) >= len(real)
    target("AUC, digits", roc_auc_score(is_other, np.r_[real, other]), at_least=0.93)
    print("\nFlipped labels (2%) among the lowest 2% of label agreement, 5 draws")
    for name, X, y, least in (
        ("Fashion-MNIST", data.pca50(10_000), data.labels(10_000), 0.7),
        ("digits", digits, digit_labels, 0.9),
    ):
        found = []
        for _ in range(5):
            flipped, noisy = (
                rng.choice(len(y), len(y) // 50, replace=False),
                y.astype(int),
            )
            noisy[flipped] = (noisy[flipped] + rng.integers(1, 10, len(flipped))) % 10
            lowest = np.argsort(label_agreement_scores(X, noisy))[: len(flipped)]
            found.append(np.isin(lowest, flipped).mean())
        target(name, np.mean(found), at_least=least)
    X, y = data.shifted_pca50(10**6), np.resize(data.labels(), 10**6)
    sides = {
        "novelty": partial(novelty_scores, X, n_jobs=-1),
        "label agreement": partial(label_agreement_scores, X, y, n_jobs=-1),
    }
    race("Every row of 1,000,000 x 50", sides, 1)


@case
def recall_choices(data):
    X = data.pca50(10_000)
    Z = tsne(X)
    sides = {
        f.__name__: partial(f, X, Z, n_jobs=-1)
        for f in (neighbor_recall_curve, quality_report)
    }
    curve, report = race("Recall, 10,000 x 50", sides).values()
    target("curve over report", curve.seconds / report.seconds, at_most=5)
    X = data.pixels()
    make = partial(
        JLCheckTransformer,
        PCA(),
        min_recall=0.9,
        on_violation="ignore",
        n_jobs=-1,
        random_state=0,
    )
    sides = {"ours": partial(make(n_components="search").fit, X)}
    search = race("Search for min_recall=0.9 with PCA, 70,000 x 784", sides, 1)["ours"]
    check = measure(partial(make(n_components=search.result.n_components_).fit, X))
    print(
        f"  {search.result.n_components_} components; one check, {check.seconds:.1f} s"
    )
    target("search over check", search.seconds / check.seconds, at_most=5)
