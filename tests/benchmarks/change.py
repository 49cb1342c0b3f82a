"""Drift beside two other tests, and the search for copies."""

from functools import partial

import numpy as np
from scipy.stats import mannwhitneyu
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import euclidean_distances, roc_auc_score
from sklearn.model_selection import cross_val_predict

from skembedviz import DriftDisplay, FastTSNE
from skembedviz._analysis import Annotations, DriftStudy, Scoring, embedding_study
from skembedviz.metrics import drift_report, duplicate_pairs

from .datasets import FASHION_CLASSES, sentence_vectors
from .harness import case, race, target

NEW_TOPIC = 13  # WordNet's file of foods
OLD_TOPICS = [5, 6, 8, 15, 17, 18, 20, 21, 23, 26, 27]


def tsne(metric="euclidean"):
    return FastTSNE(metric=metric, random_state=0, n_jobs=-1)


def glosses(data):
    """Return 400 from each of the topics, with their vectors and their topics."""
    y, texts = data.topics(), np.array(data.glosses(), dtype=object)
    rows = np.concatenate(
        [np.flatnonzero(y == t)[:400] for t in (*OLD_TOPICS, NEW_TOPIC)]
    )
    return texts[rows], sentence_vectors(texts[rows].tolist()), y[rows]


def split(rng, is_odd, n_old, n_new, n_odd):
    """Return old rows that are not odd, and new ones that end in some that are."""
    usual = rng.permutation(np.flatnonzero(~is_odd))
    odd = rng.permutation(np.flatnonzero(is_odd))[:n_odd]
    return usual[:n_old], np.r_[usual[n_old : n_old + n_new - n_odd], odd]


def by_classifier(X, X_new):
    y = np.arange(len(X) + len(X_new)) >= len(X)
    model, pooled = LogisticRegression(max_iter=500), np.vstack([X, X_new])
    scores = cross_val_predict(model, pooled, y, method="decision_function")
    return mannwhitneyu(scores[y], scores[~y], alternative="greater").pvalue


def by_mmd(X, X_new):
    """A Gaussian kernel as wide as the median distance, and 199 permutations."""
    squared = euclidean_distances(np.vstack([X, X_new]).astype("f4"), squared=True)
    kernel = np.exp(-squared / np.median(squared[::9, ::9]))
    signs = np.repeat([1 / len(X), -1 / len(X_new)], [len(X), len(X_new)]).astype("f4")
    rng = np.random.default_rng(0)
    splits = np.column_stack([signs, *(rng.permutation(signs) for _ in range(199))])
    values = ((kernel @ splits) * splits).sum(axis=0)
    return np.mean(values >= values[0])


TESTS = {
    "ours": lambda X, X_new: drift_report(X, X_new, n_jobs=-1).p_value,
    "classifier": by_classifier,
    "MMD": by_mmd,
}


@case
def drift_power(data):
    (_, vectors, topics), X, y = glosses(data), data.pca50(20_000), data.labels(20_000)
    cases = {
        f"{n} glosses of a new topic": (vectors, topics == NEW_TOPIC, 2200, 1000, n)
        for n in (0, 25, 50)
    }
    for name, n in (
        ("Bag", 0),
        ("Bag", 30),
        ("Bag", 100),
        ("Sandal", 100),
        ("Shirt", 100),
    ):
        cases[f"{n} of {name}"] = X, y == FASHION_CLASSES.index(name), 5000, 2000, n
    print(f"\nShare of 20 draws with p < 0.05: {', '.join(TESTS)}")
    for title, (rows, *sizes) in cases.items():
        draws = [split(np.random.default_rng(seed), *sizes) for seed in range(20)]
        found = [
            np.mean([test(rows[a], rows[b]) < 0.05 for a, b in draws])
            for test in TESTS.values()
        ]
        print(f"  {title:<30}", *(f"{share:6.0%}" for share in found))


@case
def drift_regions(data):
    texts, vectors, topics = glosses(data)
    draws = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        old, new = split(rng, topics == NEW_TOPIC, 2200, 1000, 200)
        display = DriftDisplay.from_estimator(
            tsne("cosine"), vectors[old], vectors[new], texts=(texts[old], texts[new])
        )
        is_flagged = display.to_frame()["change"].isin(["new", "grew"])
        auc = roc_auc_score(topics[new] == NEW_TOPIC, display.report.new_scores)
        draws.append((display.report.p_value, is_flagged[-200:].mean(), auc))
    p, held, auc = np.transpose(draws)
    print("\n200 glosses of a new topic, in 8 draws")
    target("the largest p", p.max(), at_most=0.01)
    target("of them in regions that grew", held.mean(), at_least=0.8)
    print(f"  from {held.min():.3f} to {held.max():.3f}")
    target("AUC of the scores", auc.mean(), at_least=0.97)

    X, y = data.pca50(20_000), data.labels(20_000)
    for name in ("Bag", "Sandal"):
        code = FASHION_CLASSES.index(name)
        old, new = split(np.random.default_rng(0), y == code, 5000, 2000, 100)
        target(f"p, 100 of {name}", drift_report(X[old], X[new]).p_value, at_most=0.01)
        new = 5000 + np.flatnonzero(y[5000:] != code)[:2000]
        changes = DriftDisplay.from_estimator(tsne(), X[:5000], X[new]).to_frame()[
            "change"
        ]
        gone = changes[:5000][y[:5000] == code].value_counts(normalize=True).round(2)
        print(f"  when it vanishes, its rows are {gone.to_dict()}")


@case
def drift_false_alarms(data):
    _, vectors, _ = glosses(data)
    rng = np.random.default_rng(0)
    counts = np.where(vectors[:, 0] > 0, rng.geometric(0.3, len(vectors)), 1)
    sets = {"distinct rows": vectors, "repeated rows": vectors.repeat(counts, axis=0)}
    for title, X in sets.items():
        X = X[rng.permutation(len(X))[:3200]]
        Z = tsne("cosine").fit_transform(X)  # which knows of no split
        alarms = []
        for seed in range(200):
            order = np.random.default_rng(seed).permutation(len(X))
            study = embedding_study(
                Z[order], X[order], "cosine", Annotations(), Scoring(n_jobs=-1)
            ).as_kind(DriftStudy, n_old=2200)
            changes = study.region_changes().change
            alarms.append([study.drift().p_value < 0.05, (changes != "same").any()])
        print(f"\n200 random splits of {title}")
        target("p under 0.05", np.mean(alarms, axis=0)[0], at_most=0.08)
        target("some region flagged", np.mean(alarms, axis=0)[1], at_most=0.1)


@case
def drift_speed(data):
    X = data.pca50()
    sides = {
        "drift_report": partial(drift_report, X[:50_000], X[50_000:], n_jobs=-1),
        "the fit": partial(tsne().fit, X),
    }
    drift, fit = race("70,000 x 50", sides).values()
    target("share of the fit's time", drift.seconds / fit.seconds, at_most=1)


@case
def copies(data):
    X = data.pixels(5000)
    for noise in (0, 0.02):
        planted = X[:100] + noise * np.random.default_rng(0).normal(size=(100, 784))
        first, second, _ = duplicate_pairs(np.vstack([X, planted]))
        other = np.vstack([planted, data.pixels(7000)[5000:]])
        found = {
            "within": second - first == 5000,
            "across": np.equal(*duplicate_pairs(X, other)[:2]),
        }
        for where, is_planted in found.items():
            print(f"\n100 copies with a noise of {noise}, {where}")
            target("found", is_planted.sum(), at_least=100)
            target("other pairs", (~is_planted).sum(), at_most=10)
