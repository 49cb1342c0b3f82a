"""The two reports, against full distance matrices."""

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.manifold import trustworthiness
from sklearn.metrics.pairwise import euclidean_distances

from skembedviz import JLProjection
from skembedviz.metrics import distortion_report, quality_report

from .harness import case, race, speedup, target


def two_matrices(X, Z):
    """Return the statistics of a distortion report, the usual way."""
    before = euclidean_distances(X, squared=True).ravel()
    after = euclidean_distances(Z, squared=True).ravel()
    apart = before != 0
    ratios = after[apart] / before[apart]
    outside = np.mean(abs(ratios - 1) > 0.1)
    spread = ratios.min(), ratios.max(), ratios.mean(), ratios.std()
    return outside, spread, np.histogram(ratios, 100)


def race_distortion(title, X, at_least, bare):
    Z = JLProjection(256, kind="gaussian", random_state=0).fit_transform(X)
    sides = {
        "ours": lambda: distortion_report(X, Z, n_jobs=-1),
        "two matrices": lambda: two_matrices(X, Z),
    }
    if bare:
        sides["bare products"] = lambda: ((X @ X.T).shape, (Z @ Z.T).shape)
    runs = race(title, sides)
    speedup(runs, "two matrices", at_least)
    print(
        f"  violation rates: {runs['ours'].result.violation_rate:.6f} and {runs['two matrices'].result[0]:.6f}"
    )
    if bare:
        target(
            "times the bare products",
            runs["ours"].seconds / runs["bare products"].seconds,
            at_most=1.5,
        )


def race_quality(title, X, Z, at_least, zadu_at_least=None):
    sides = {
        "ours": lambda: quality_report(X, Z, n_jobs=-1).trustworthiness,
        "scikit-learn": lambda: trustworthiness(X, Z, n_neighbors=10),
    }
    if zadu_at_least:
        from zadu.measures import trustworthiness_continuity as zadu

        sides["zadu"] = lambda: zadu.measure(X, Z, k=10)["trustworthiness"]
    runs = race(title, sides)
    speedup(runs, "scikit-learn", at_least)
    if zadu_at_least:
        speedup(runs, "zadu", zadu_at_least)
    print(
        "  trustworthiness:", ", ".join(f"{run.result:.10f}" for run in runs.values())
    )


@case
def distortion(data):
    race_distortion(
        "distortion_report, 10,000 x 784 to 256", data.pixels(10_000), 5, bare=True
    )


@case
def quality(data):
    X = data.pca50(10_000)
    Z = X[:, :2].copy()
    race_quality("quality_report, 10,000 x 50", X, Z, 8, zadu_at_least=12)
    race_quality("quality_report, 10,000 x 784", data.pixels(10_000), Z, 3)


@case
def sparse_reports(data):
    X = data.tfidf(10_000)
    race_distortion("distortion_report, 10,000 TF-IDF rows to 256", X, 3, bare=False)
    Z = TruncatedSVD(2, random_state=0).fit_transform(X)
    race_quality("quality_report, 10,000 TF-IDF rows", X, Z, 3)


@case
def large_reports(data):
    X = data.pca50()
    Z, projected = X[:, :2].copy(), JLProjection(25, random_state=0).fit_transform(X)
    sides = {
        "distortion_report": lambda: distortion_report(X, projected, n_jobs=-1),
        "quality_report": lambda: quality_report(X, Z, n_jobs=-1),
    }
    for name, run in race("Both reports, exact, 70,000 x 50", sides, 1).items():
        target(f"MB for {name}", run.megabytes, at_most=500)
