"""FastTSNE against scikit-learn and openTSNE, at equal quality."""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors

from skembedviz import FastTSNE
from skembedviz.metrics import quality_report
from tests.tsne.common import divergences

from .harness import case, race, speedup, target

SETTINGS = {"random_state": 0, "n_jobs": -1}


def race_fits(title, X, at_least, repeats, with_sklearn=True):
    import openTSNE

    sides = {
        "ours": lambda: FastTSNE(**SETTINGS).fit_transform(X),
        "openTSNE": lambda: np.array(openTSNE.TSNE(**SETTINGS).fit(X)),
    }
    if with_sklearn:
        sides["scikit-learn"] = lambda: TSNE(**SETTINGS).fit_transform(X)
    runs = race(title, sides, repeats)
    maps = [run.result for run in runs.values()]
    kl, recall = dict(zip(runs, divergences(X, maps), strict=True)), {}
    for name, run in runs.items():
        report = quality_report(X, run.result, max_samples=10_000, n_jobs=-1)
        recall[name] = report.recall
        print(f"  {name}: KL {kl[name]:.4f}, recall {recall[name]:.4f}")
    peer = min(runs.keys() - {"ours"}, key=lambda name: runs[name].seconds)
    speedup(runs, peer, at_least)
    target("KL over the peer's", kl["ours"] / kl[peer], at_most=1.01)
    target("recall minus the peer's", recall["ours"] - recall[peer], at_least=-0.01)
    return runs


@case
def tsne_digits(data):
    race_fits("t-SNE, digits, 1,264 x 64", load_digits(n_class=7).data, 3, 5)


@case
def tsne_medium(data):
    race_fits("t-SNE, 10,000 x 50", data.pca50(10_000), 6, 2)


@case
def tsne_large(data):
    runs = race_fits("t-SNE, 70,000 x 50", data.pca50(), 3, 1, with_sklearn=False)
    target("MB", runs["ours"].megabytes, at_most=1500)


@case
def tsne_transform(data):
    import openTSNE

    train, new = np.split(data.pca50(), [10_000])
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
