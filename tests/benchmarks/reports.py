"""The two reports, against full distance matrices."""

from functools import partial

import numpy as np
import scipy.sparse as sp
from sklearn.decomposition import TruncatedSVD
from sklearn.manifold import trustworthiness
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import StandardScaler

from skembedviz import FastTSNE, JLProjection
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
    runs = race(title, sides, 3)
    speedup(runs, "two matrices", at_least)
    ours, theirs = runs["ours"].result.violation_rate, runs["two matrices"].result[0]
    print(f"  violation rates: {ours:.6f} and {theirs:.6f}")
    if bare:
        ratio = runs["ours"].seconds / runs["bare products"].seconds
        target("times the bare products", ratio, at_most=1.5)


def race_quality(title, X, maps, at_least):
    """Race on each map: the worse it is, the more ranks we must count."""
    for name, Z in maps.items():
        sides = {
            "ours": partial(quality_report, X, Z, n_jobs=-1),
            "scikit-learn": partial(trustworthiness, X, Z, n_neighbors=10),
        }
        runs = race(f"{title}, {name} map", sides, 3)
        speedup(runs, "scikit-learn", at_least)
        ours, theirs = (run.result for run in runs.values())
        print(f"  trustworthiness: {ours.trustworthiness:.10f} and {theirs:.10f}")


def two_maps(X):
    tsne = FastTSNE(n_jobs=-1, random_state=0).fit_transform(X)
    return {"t-SNE": tsne, "linear": X[:, :2].copy()}


@case
def distortion(data):
    X = data.pixels(10_000)
    race_distortion("distortion_report, 10,000 x 784 to 256", X, 5, bare=True)
    # Without the pixels' 256 levels, which float32 multiplies exactly.
    X = StandardScaler().fit_transform(X)
    race_distortion("The same, standardized", X, 5, bare=True)


@case
def quality(data):
    X = data.pca50(10_000)
    maps = two_maps(X)
    race_quality("quality_report, 10,000 x 50", X, maps, 15)
    race_quality("quality_report, 10,000 x 784", data.pixels(10_000), maps, 5)


@case
def quality_zadu(data):
    from zadu.measures import trustworthiness_continuity as zadu

    X = data.pca50(10_000)
    Z = X[:, :2].copy()
    sides = {
        "ours": partial(quality_report, X, Z, n_jobs=-1),
        "zadu": partial(zadu.measure, X, Z, k=10),
    }
    speedup(race("quality_report, 10,000 x 50, linear map", sides, 2), "zadu", 12)


@case
def sparse_reports(data):
    X = data.tfidf(10_000)
    race_distortion("distortion_report, 10,000 TF-IDF rows to 256", X, 3, bare=False)
    maps = two_maps(TruncatedSVD(50, random_state=0).fit_transform(X))
    race_quality("quality_report, 10,000 TF-IDF rows", X, maps, 5)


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


@case
def awkward_sparse_rows(data):
    rng, n = np.random.default_rng(0), 4000
    Z, plain = rng.normal(size=(n, 2)), sp.random(n, 1000, 0.02, "csr", random_state=0)
    inputs = {
        "dense random rows": rng.normal(size=plain.shape),
        "half are copies of one": plain[np.minimum(np.arange(n), n // 2)],
        "one large column": sp.hstack([plain, 1e6 * rng.random((n, 1))], format="csr"),
        "one large rare column": sp.hstack(
            [plain, 1e6 * (rng.random((n, 1)) < 0.1)], format="csr"
        ),
    }
    sides = {
        name: partial(quality_report, X, Z, n_jobs=-1) for name, X in inputs.items()
    }
    usual, *awkward = race("quality_report, 4,000 x 1,000", sides).values()
    target(
        "slowest over dense", max(r.seconds for r in awkward) / usual.seconds, at_most=3
    )
