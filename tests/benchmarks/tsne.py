"""FastTSNE against other ways to make a map, with the quality of each."""

import os
import subprocess
import sys
import tempfile
from copy import copy, deepcopy
from functools import partial

import numpy as np
from scipy.spatial import procrustes
from sklearn.datasets import load_digits, make_blobs, make_swiss_roll
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors

from skembedviz import EmbeddingDisplay, FastTSNE
from skembedviz.metrics import quality_report
from tests.tsne.common import divergences

from .datasets import sentence_vectors
from .harness import case, measure, race, speedup, target

SETTINGS = {"random_state": 0, "n_jobs": -1}


def open_tsne(X):
    import openTSNE

    return np.array(openTSNE.TSNE(**SETTINGS).fit(X))


def umap(X):
    from umap import UMAP

    return UMAP(n_jobs=-1).fit_transform(X)  # a seed would hold it to one thread


def pacmap(X):
    from pacmap import PaCMAP

    return PaCMAP().fit_transform(X)


def manifolds(X, approx):
    from manifolds_rs import TSNE

    return TSNE(approx=approx, seed=0).fit_transform(X.astype(np.float32))


MAKERS = {
    "ours": lambda X: FastTSNE(**SETTINGS).fit_transform(X),
    "openTSNE": open_tsne,
    "scikit-learn": lambda X: TSNE(**SETTINGS).fit_transform(X),
    "UMAP": umap,
    "PaCMAP": pacmap,
    "manifolds-rs, qd": partial(manifolds, approx="qd"),
    "manifolds-rs, fft_3k": partial(manifolds, approx="fft_3k"),
}


def warm_up(X):
    """Have our kernels compiled or loaded, as those of the peers are."""
    FastTSNE(max_iter=9, neighbors="approximate").fit(X[:3000])
    FastTSNE(3, max_iter=9).fit(X[:500])


def race_fits(title, X, makers, repeats):
    """Race the makers, and hold our map to that of the second for quality."""
    warm_up(X)
    for name in makers.keys() & {"UMAP", "PaCMAP"}:
        makers[name](X[:5000])  # enough rows for UMAP to compile its own search
    runs = race(
        title, {name: partial(make, X) for name, make in makers.items()}, repeats
    )
    maps = [run.result for run in runs.values()]
    kl, recall = dict(zip(runs, divergences(X, maps), strict=True)), {}
    for name, run in runs.items():
        report = quality_report(X, run.result, max_samples=10_000, n_jobs=-1)
        recall[name] = report.recall
        print(f"  {name}: KL {kl[name]:.4f}, recall {recall[name]:.4f}")
    peer = list(runs)[1]
    target(f"KL over {peer}'s", kl["ours"] / kl[peer], at_most=1.01)
    target(f"recall minus {peer}'s", recall["ours"] - recall[peer], at_least=-0.01)
    return runs


def only(*peers):
    return {name: MAKERS[name] for name in ("ours", *peers)}


@case
def tsne_digits(data):
    X, makers = load_digits(n_class=7).data, only("openTSNE", "scikit-learn")
    speedup(race_fits("t-SNE, digits, 1,264 x 64", X, makers, 3), "openTSNE", 4)


@case
def tsne_medium(data):
    runs = race_fits("t-SNE, 10,000 x 50", data.pca50(10_000), MAKERS, 1)
    speedup(runs, "openTSNE", 15)
    speedup(runs, "PaCMAP", 2)


@case
def tsne_large(data):
    makers = {name: make for name, make in MAKERS.items() if name != "scikit-learn"}
    runs = race_fits("t-SNE, 70,000 x 50", data.pca50(), makers, 1)
    speedup(runs, "openTSNE", 15)
    speedup(runs, "PaCMAP", 5)


@case
def tsne_3d(data):
    makers = {
        "ours": FastTSNE(3, **SETTINGS).fit_transform,
        "scikit-learn": TSNE(3, **SETTINGS).fit_transform,
    }
    runs = race_fits("3-D t-SNE, 10,000 x 50", data.pca50(10_000), makers, 1)
    speedup(runs, "scikit-learn", 4)


def hard_shapes(n):
    """Return inputs on which a descent is slow to come to rest."""
    rng = np.random.default_rng(0)
    t = rng.random(n)
    turn = 12 * np.pi * t
    return {
        "260 small blobs": make_blobs(n, 10, centers=260, random_state=0)[0],
        "a line": np.outer(t, rng.normal(size=5)),
        "a helix": np.column_stack([np.cos(turn), np.sin(turn), 6 * t]),
        "a rolled sheet": make_swiss_roll(n, random_state=0)[0],
    }


@case
def tsne_shapes(data):
    makers = only("openTSNE", "scikit-learn")
    for n in (2000, 10_000):
        print(f"\nKL of {n:,} rows, by {', '.join(makers)}")
        for name, X in hard_shapes(n).items():
            ours, *peers = divergences(X, [make(X) for make in makers.values()])
            figures = ", ".join(f"{kl:.3f}" for kl in (ours, *peers))
            target(
                f"{name} ({figures}), over the better", ours / min(peers), at_most=1.04
            )


@case
def tsne_threads(data):
    X = data.pca50()
    warm_up(X)
    sides = {
        f"{n} threads": partial(FastTSNE(n_jobs=n, random_state=0).fit, X)
        for n in (1, 2)
    }
    one, two = race("t-SNE, 70,000 x 50", sides, 4).values()
    target("times faster on two threads", one.seconds / two.seconds, at_least=1.74)
    print(f"  serial share, by Amdahl's law: {2 * two.seconds / one.seconds - 1:.0%}")


@case
def tsne_million(data):
    small, large = data.pca50(), data.shifted_pca50(10**6)
    warm_up(small)
    fit = FastTSNE(**SETTINGS).fit
    few = race("t-SNE, 70,000 x 50", {"ours": partial(fit, small)})["ours"]
    many = race("t-SNE, 1,000,000 x 50", {"ours": partial(fit, large)}, 1)["ours"]
    target("times as long", many.seconds / few.seconds, at_most=12)
    target("MB", many.megabytes, at_most=2000)
    model = many.result
    report = quality_report(large, model.embedding_, max_samples=2000, n_jobs=-1)
    print(f"  found {model.neighbor_recall_:.3f}; KL {model.kl_divergence_:.3f}")
    print(f"  trustworthiness {report.trustworthiness:.4f}, recall {report.recall:.3f}")


FIRST_USE = """
import time
import numpy as np
from skembedviz import FastTSNE
from skembedviz.metrics import distortion_report, neighbor_recall_curve, quality_report

X = np.random.default_rng(0).normal(size=(2500, 20))
def seconds():
    start = time.perf_counter()
    Z = FastTSNE(max_iter=9, neighbors="approximate").fit_transform(X)
    FastTSNE(max_iter=9).fit(X[:500])  # by the tree, in which a full fit may end
    quality_report(X, Z)
    if EVERY_KERNEL:
        FastTSNE(3, max_iter=9).fit(X[:500].astype("f4"))
        quality_report(sp.csr_array(X * (X > 1.5)), Z)
        neighbor_recall_curve(X, Z)
        distortion_report(X, Z)
    return time.perf_counter() - start
print(seconds() - seconds())
"""


@case
def start_up(data):
    def seconds(every_kernel, cache):
        code = f"import scipy.sparse as sp; EVERY_KERNEL = {every_kernel}{FIRST_USE}"
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        return float(
            subprocess.check_output([sys.executable, "-c", code], env=environment)
        )

    print("\nStart-up: the first call of a process, less the second")
    with tempfile.TemporaryDirectory() as folder:
        first = min(seconds(False, f"{folder}/first{run}") for run in range(3))
        every = min(seconds(True, f"{folder}/every{run}") for run in range(3))
        later = min(seconds(False, f"{folder}/first0") for _ in range(3))
    target("seconds to compile t-SNE and its scores", first, at_most=8)
    target("seconds to compile every kernel", every, at_most=8)
    target("seconds in a later process, for t-SNE and scores", later, at_most=0.6)


@case
def tsne_transform(data):
    import openTSNE

    train, new = np.split(data.pca50(), [10_000])
    warm_up(train)
    ours, theirs = FastTSNE(**SETTINGS).fit(train), openTSNE.TSNE(**SETTINGS).fit(train)
    sides = {
        "ours": lambda: ours.transform(new),
        "openTSNE": lambda: np.array(theirs.transform(new)),
    }
    runs = race("transform, 60,000 rows onto a map of 10,000", sides)
    speedup(runs, "openTSNE", 3)

    def neighbors(fitted, queries):
        return NearestNeighbors(n_neighbors=10).fit(fitted).kneighbors(queries)[1]

    true, recall = neighbors(train, new), {}
    # openTSNE moves its map in transform, so the map is read afterwards.
    for name, fitted in (("ours", ours.embedding_), ("openTSNE", np.array(theirs))):
        found = neighbors(fitted, runs[name].result)
        recall[name] = (found[:, :, None] == true[:, None]).any(axis=2).mean()
        print(f"  {name}: recall {recall[name]:.4f}")
    gain = recall["ours"] - recall["openTSNE"]
    target("recall minus the peer's", gain, at_least=-0.01)


@case
def tsne_global(data):
    X = data.pca50(10_000)
    warm_up(X)
    makers = {
        f"global_weight={w}": FastTSNE(global_weight=w, **SETTINGS).fit_transform
        for w in (0, 0.25, 0.5, 0.75)
    }
    makers["exaggeration=4"] = FastTSNE(exaggeration=4, **SETTINGS).fit_transform
    makers |= {"UMAP": umap, "PaCMAP": pacmap, "PCA": PCA(2).fit_transform}
    sides = {name: partial(make, X) for name, make in makers.items()}
    runs = race("10,000 x 50", sides, repeats=7)
    reports = {n: quality_report(X, run.result, n_jobs=-1) for n, run in runs.items()}
    for name, report in reports.items():
        print(f"  {name}: {report.distance_spearman:.3f}, recall {report.recall:.3f}")
    plain, weighted = runs["global_weight=0"], runs["global_weight=0.5"]
    target("Spearman", reports["global_weight=0.5"].distance_spearman, at_least=0.84)
    target("recall", reports["global_weight=0.5"].recall, at_least=0.45)
    target("times as long", weighted.seconds / plain.seconds, at_most=1.15)


@case
def tsne_warm(data):
    for X in (
        data.pca50(11_000),
        data.pca50(66_000),
        sentence_vectors(data.glosses(30_000))[:22_000],
    ):
        n = len(X) // 11 * 10
        old = FastTSNE(warm_start=True, **SETTINGS).fit(X[:n])
        sides = {
            "warm": lambda old=old, X=X: copy(old).fit_transform(X),
            "fresh": partial(FastTSNE(**SETTINGS).fit_transform, X),
        }
        runs = race(f"{n:,} x {X.shape[1]} and 10% more rows", sides, 5)
        warm, fresh = (
            procrustes(old.embedding_, r.result[:n])[2] for r in runs.values()
        )
        target(f"disparity (fresh: {fresh:.3f})", warm, at_most=0.02)
        score = partial(quality_report, X, max_samples=10_000, n_jobs=-1)
        warm, fresh = (score(run.result).recall for run in runs.values())
        target("recall minus that of a fresh fit", warm - fresh, at_least=-0.01)
        target(
            "share of its time",
            runs["warm"].seconds / runs["fresh"].seconds,
            at_most=0.5,
        )


@case
def tsne_placing(data):
    X, (train, new) = (
        data.pca50(),
        np.split(data.shifted_pca50(210_000)[:160_000], [60_000]),
    )
    model = FastTSNE(**SETTINGS).fit(train)
    sides = {
        "transform": lambda: deepcopy(model).transform(new),
        "fit of 70,000": partial(FastTSNE(**SETTINGS).fit, X),
    }
    placing, fit = race("100,000 rows onto 60,000", sides, repeats=7).values()
    target("share of the fit's time", placing.seconds / fit.seconds, at_most=0.5)
    index, some = model._laid_out.index, new[::50]
    found, true = (index.query_each(some, 24, method=m)[0] for m in ("auto", "exact"))
    shared = (found[:, :, None] == true[:, None]).any(axis=2)
    target("neighbors found", shared.mean(), at_least=0.95)


@case
def tsne_sparse(data):
    fit = partial(FastTSNE, metric="cosine", **SETTINGS)
    few, many = data.tfidf(20_000), data.tfidf(None)
    fit(max_iter=9).fit(few)
    sides = {
        "20,000 rows": partial(fit().fit, few),
        "82,115 rows": partial(fit().fit, many),
        "82,115 rows, exact": partial(fit(neighbors="exact").fit, many),
    }
    small, large, _ = race("TF-IDF", sides, 1).values()
    target("times as long", large.seconds / small.seconds, at_most=7)
    target("neighbors found", large.result.neighbor_recall_, at_least=0.95)


@case
def tsne_on_disk(data):
    import dask.array as da

    million = data.shifted_pca50(10**6).astype(np.float32)
    with tempfile.TemporaryDirectory() as folder:
        noise = da.random.default_rng(0).standard_normal(
            (10**7, 50), chunks=(250_000, 50), dtype="f4"
        )
        rows = da.concatenate([da.from_array(million, (250_000, 50))] * 10) + noise / 10
        da.to_npy_stack(folder, rows)
        del million, rows
        X = da.from_npy_stack(folder, mmap_mode=None)
        model = FastTSNE(max_samples=100_000, **SETTINGS)

        def draw():
            display = EmbeddingDisplay.from_estimator(model, X, n_jobs=-1)
            display.figure_.canvas.draw()
            return display.caption_.get_text()

        run = measure(draw)
    print(f"\n10 million x 50 on disk: {run.seconds:.0f} s\n  {run.result!r}")
    target("MB", run.megabytes, at_most=3000)
