"""Regions, scores of single rows, and choices by recall: their cost and their hits."""

from collections import Counter
from functools import partial
from itertools import cycle, islice

import numpy as np
from scipy.ndimage import zoom
from sklearn.datasets import (
    load_digits,
    make_blobs,
    make_moons,
    make_s_curve,
    make_swiss_roll,
)
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_mutual_info_score, roc_auc_score
from sklearn.preprocessing import normalize

from skembedviz import EmbeddingDisplay, FastTSNE, JLCheckTransformer
from skembedviz.metrics import (
    label_agreement_scores,
    neighbor_recall_curve,
    novelty_scores,
    quality_report,
    region_report,
)

from .harness import case, measure, race, target


def tsne(X, seed=0):
    return FastTSNE(random_state=seed, n_jobs=-1).fit_transform(X)


def unbroken_shapes(seed):
    """Return shapes of 2,000 to 3,000 rows that have no clusters."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(2000, 3001))
    turn, noise = 2 * np.pi * rng.random(n), rng.normal(size=(n, 3))
    return {
        "square": rng.random((n, 2)),
        "cube": rng.random((n, 3)),
        "Gaussian, 5 columns": rng.normal(size=(n, 5)),
        "Gaussian, 20 columns": rng.normal(size=(n, 20)),
        "Swiss roll": make_swiss_roll(n, random_state=seed)[0],
        "S-curve": make_s_curve(n, random_state=seed)[0],
        "sphere": normalize(noise),
        "heavy tails": rng.standard_t(3, size=(n, 5)),
        "helix": np.c_[np.cos(3 * turn), np.sin(3 * turn), turn] + 0.03 * noise,
    }


def broken_shapes(seed):
    """Return shapes with clusters, each with their number."""
    centers = 8 * np.eye(6, 10)
    shapes = {
        "two moons": (make_moons(2000, noise=0.06, random_state=seed)[0], 2),
        "six blobs": (make_blobs(2000, centers=centers, random_state=seed)[0], 6),
    }
    for sizes, gap in (
        ((1000, 1000), 3),
        ((1000, 1000), 4),
        ((1000, 1000), 5),
        ((100, 100), 5),
        ((100, 100), 7),
        ((2000, 40), 7),
    ):
        X = make_blobs(sizes, centers=np.eye(2, 10, 9) * gap, random_state=seed)[0]
        shapes[f"Gaussians of {sizes} rows, {gap} deviations apart"] = X, 2
    return shapes


@case
def region_verdicts(data):
    right = Counter()
    for seed in range(100, 120):  # not those on which the thresholds were chosen
        shapes = {name: (X, 1) for name, X in unbroken_shapes(seed).items()}
        for name, (X, count) in (shapes | broken_shapes(seed)).items():
            right[name] += region_report(X, tsne(X, seed)).n_clusters == count
    print("\nThe right number of clusters, in 20 seeds")
    for name, count in right.items():
        print(f"  {name}: {count}")


@case
def region_classes(data):
    X, y = load_digits(return_X_y=True)
    sets = {"digits": [(X, y, seed) for seed in range(5)], "Fashion-MNIST": []}
    for rows in np.arange(50_000).reshape(5, -1):
        X = PCA(50, random_state=0).fit_transform(data.pixels()[rows])
        sets["Fashion-MNIST"].append((X, data.labels()[rows], 0))
    print("\nAdjusted mutual information of clusters and classes")
    for name, runs in sets.items():
        found = [
            adjusted_mutual_info_score(
                y, region_report(X, tsne(X, seed)).cluster_labels
            )
            for X, y, seed in runs
        ]
        print(f"  {name}: {np.round(found, 3)}")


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
    target("share of the fit", few.seconds / fit.seconds, at_most=0.25)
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
