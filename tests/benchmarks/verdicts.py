"""How often the verdicts are right, beside HDBSCAN, on the shapes of ``shapes.py``."""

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
from .shapes import HELD_OUT, TUNING

DRAWS = range(100, 104)  # not those on which the thresholds were chosen
MAP_SEEDS = range(5)


def hdbscan(X):
    """Return its labels at a size of 15; its noise counts as one more group."""
    return HDBSCAN(min_cluster_size=15, copy=True).fit_predict(X)


def judge(X, y, n_seeds):
    """Return what is known of one set; all but "is_stable" are of its first map."""
    reports = [region_report(X, tsne(X, seed)) for seed in MAP_SEEDS[:n_seeds]]
    theirs = hdbscan(X)
    return {
        "n_true": y.max() + 1,
        "sure": reports[0].n_clusters,
        "most": reports[0].max_clusters,
        "ours": adjusted_mutual_info_score(y, reports[0].cluster_labels),
        "theirs": adjusted_mutual_info_score(y, theirs),
        "n_theirs": theirs.max() + 1,
        "is_stable": max(r.n_clusters for r in reports)
        <= min(r.max_clusters for r in reports),
    }


def report_on(title, shapes, n_seeds):
    print(f"\n{title}: clusters found in each draw, and mutual information")
    sets = []
    for number, (name, make) in enumerate(shapes.items()):
        own = [judge(*make(np.random.default_rng([d, number])), n_seeds) for d in DRAWS]
        counts = " ".join(
            "-".join(map(str, sorted({s["sure"], s["most"]})))
            + "*" * (not s["is_stable"])
            for s in own
        )
        ours, theirs = (np.mean([s[side] for s in own]) for side in ("ours", "theirs"))
        scores = f"{ours:.2f}, HDBSCAN {theirs:.2f}" if own[0]["n_true"] > 1 else ""
        print(f"  {name:<30}{own[0]['n_true']:>3}: {counts:<26}{scores}")
        sets += own
    found = {key: np.array([each[key] for each in sets]) for key in sets[0]}
    sure, most, has = found["sure"], found["most"], found["n_true"] > 1
    print(f"  {has.sum()} sets with clusters, {(~has).sum()} without")
    theirs = round(found["theirs"][has].mean(), 3)
    target("mutual information", found["ours"][has].mean(), at_least=theirs)
    target("no gap holds, of those with", np.mean(most[has] == 1), at_most=0.08)
    target("false cluster, of those without", np.mean(sure[~has] > 1), at_most=0.08)
    target("doubt, of those without", np.mean(most[~has] > sure[~has]), at_most=0.25)
    print(f"  HDBSCAN cuts {np.mean(found['n_theirs'][~has] > 1):.3f} of those without")
    if n_seeds > 1:
        target("ranges share a value (else *)", found["is_stable"].mean(), at_least=0.9)


@case
def region_verdicts(data):
    report_on("Held-out shapes", HELD_OUT, len(MAP_SEEDS))


@case
def region_tuning(data):
    report_on("New draws of the shapes that were tuned on", TUNING, 1)


@case
def region_classes(data):
    X, y = load_digits(return_X_y=True)
    sets = {"digits": [(X, y, seed) for seed in MAP_SEEDS], "Fashion-MNIST": []}
    for rows in np.arange(50_000).reshape(5, -1):
        X = PCA(50, random_state=0).fit_transform(data.pixels()[rows])
        sets["Fashion-MNIST"].append((X, data.labels()[rows], 0))
    print("\nAdjusted mutual information of clusters and classes")
    for (name, runs), least in zip(sets.items(), (0.9, 0.65), strict=True):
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
