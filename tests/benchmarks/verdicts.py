"""How often the verdicts on gaps are right, beside HDBSCAN."""

import numpy as np
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_mutual_info_score

from skembedviz import FastTSNE
from skembedviz.metrics import region_report

from .analysis import tsne
from .datasets import sentence_vectors
from .harness import case, target
from .shapes import NO_CLUSTERS

DRAWS = range(101, 105)  # not those on which the constants were chosen
MAP_SEEDS = range(5)


def hdbscan(X):
    """Return its labels at a size of 15; its noise counts as one more group."""
    return HDBSCAN(min_cluster_size=15, copy=True).fit_predict(X)


def agreement(answers, labels):
    """Return the mutual information with the best of some answers, where 0 is noise."""
    return max(adjusted_mutual_info_score(y[y > 0], labels[y > 0]) for y in answers)


@case
def region_verdicts(data):
    print("\nPublic sets: clusters found, and adjusted mutual information")
    lines = []
    for name, X, answers in data.shapes():
        report = region_report(X, tsne(X))
        ours, theirs = (
            agreement(answers, c) for c in (report.cluster_labels, hdbscan(X))
        )
        counts = f"{report.n_clusters} to {report.max_clusters}"
        print(f"  {name:<24}{counts:>11}  {ours:.2f}, HDBSCAN {theirs:.2f}")
        lines.append((ours, theirs, report.max_clusters == 1))
    ours, theirs, is_denied = np.transpose(lines)
    print(f"  {len(lines)} sets; HDBSCAN has a mean of {theirs.mean():.3f}")
    target("mean", ours.mean(), at_least=0.79)
    target("sets told that no gap holds", is_denied.sum(), at_most=2)


@case
def region_false_clusters(data):
    print("\nGenerated sets without clusters: those found in each draw")
    lines = []
    for number, (name, make) in enumerate(NO_CLUSTERS.items()):
        found = []
        for draw in DRAWS:
            X = make(np.random.default_rng([draw, number]))[0]
            report = region_report(X, tsne(X))
            found.append(f"{report.n_clusters}-{report.max_clusters}")
            lines.append((report.n_clusters, report.max_clusters, hdbscan(X).max() + 1))
        print(f"  {name:<30}{' '.join(found)}")
    is_cut, is_doubted, is_cut_by_peer = np.transpose(lines) > 1
    print(f"  {len(lines)} sets; HDBSCAN cuts {is_cut_by_peer.mean():.3f}")
    target("cut", is_cut.mean(), at_most=0.05)
    target("cut or undecided", is_doubted.mean(), at_most=0.25)


@case
def region_classes(data):
    X, y = load_digits(return_X_y=True)
    sets = {"digits": [(X, y, seed) for seed in MAP_SEEDS], "Fashion-MNIST": []}
    for rows in np.arange(50_000).reshape(5, -1):
        X = PCA(50, random_state=0).fit_transform(data.pixels()[rows])
        sets["Fashion-MNIST"].append((X, data.labels()[rows], 0))
    print("\nAdjusted mutual information of clusters and classes")
    for (name, runs), least in zip(sets.items(), (0.91, 0.64), strict=True):
        found = [
            adjusted_mutual_info_score(
                y, region_report(X, tsne(X, seed)).cluster_labels
            )
            for X, y, seed in runs
        ]
        X, y, _ = runs[0]
        theirs = adjusted_mutual_info_score(y, hdbscan(X))
        print(f"  {name}: {np.round(found, 3)}; HDBSCAN on the first, {theirs:.3f}")
        target("mean", np.mean(found), at_least=least)


@case
def topics(data):
    files = [5, 8, 13, 15, 17, 18, 19, 20, 21, 23, 26, 27]  # of concrete things
    y, glosses = data.topics(), data.glosses()
    rows = np.concatenate([np.flatnonzero(y == file)[:400] for file in files])
    X, y = sentence_vectors([glosses[row] for row in rows]), y[rows]
    ours, theirs = [], []
    for seed in range(5):
        Z = FastTSNE(metric="cosine", random_state=seed, n_jobs=-1).fit_transform(X)
        report = region_report(X, Z, n_regions=12, metric="cosine", n_jobs=-1)
        ours.append(adjusted_mutual_info_score(y, report.region_labels))
        labels = KMeans(12, random_state=seed).fit_predict(X)
        theirs.append(adjusted_mutual_info_score(y, labels))
    print(f"\n12 regions of 12 topics; k-means in the input has {np.mean(theirs):.3f}")
    target("adjusted mutual information", np.mean(ours), at_least=0.59)
