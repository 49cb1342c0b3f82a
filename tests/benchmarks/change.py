"""Drift beside three other tests, and the search for copies."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp, mannwhitneyu
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import euclidean_distances, roc_auc_score
from sklearn.model_selection import cross_val_predict

from skembedviz import DriftDisplay, FastTSNE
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


def by_ks(X, X_new):
    """Kolmogorov and Smirnov's test of each column, with Bonferroni's correction."""
    return X.shape[1] * ks_2samp(X, X_new, method="asymp").pvalue.min()


def by_ours(X, X_new):
    if np.isnan(X_new).any():
        X, X_new = pd.DataFrame(X), pd.DataFrame(X_new)
    return drift_report(X, X_new, n_jobs=-1).p_value


def imputed(test):
    """Give a peer the old median for a missing value, as a Pipeline would."""
    return lambda X, new: test(X, np.where(np.isnan(new), np.median(X, axis=0), new))


TESTS = {
    "ours": by_ours,
    "classifier": imputed(by_classifier),
    "MMD": imputed(by_mmd),
    "KS": imputed(by_ks),
}
N_DRAWS = 40


def with_new_kind(X, is_odd, n_old, n_new, n_odd, rng):
    old, new = split(rng, is_odd, n_old, n_new, n_odd)
    return X[old], X[new]


def with_change(X, change, rng):
    """Return 2,000 old rows and 1,000 new ones, changed in a random column."""
    old, new = np.split(X[rng.choice(len(X), 3000, replace=False)], [2000])
    column = new[:, rng.integers(X.shape[1])]
    if change == "shifted by 0.15":
        column += 0.15 * column.std()
    elif change == "1.2 times as wide":
        column *= 1.2
    elif change == "missing in 2%":
        column[:20] = np.nan
    elif change == "wild in 1%":
        column[:10] = 99999
    else:
        new[:20] = old[0]
    return old, new


@case
def drift_power(data):
    (_, vectors, topics), X, y = glosses(data), data.pca50(20_000), data.labels(20_000)
    cases = {
        f"{n} glosses of a new topic": partial(
            with_new_kind, vectors, topics == NEW_TOPIC, 2200, 1000, n
        )
        for n in (0, 25, 50)
    }
    kinds = ("Bag", 0), ("Bag", 30), ("Bag", 100), ("Sandal", 100), ("Shirt", 100)
    for name, n in kinds:
        is_odd = y == FASHION_CLASSES.index(name)
        cases[f"{n} of {name}"] = partial(with_new_kind, X, is_odd, 5000, 2000, n)
    for change in (
        "shifted by 0.15",
        "1.2 times as wide",
        "missing in 2%",
        "wild in 1%",
        "one row 20 times",
    ):
        cases[change] = partial(with_change, X, change)
    print(f"\nShare of {N_DRAWS} draws with p < 0.05: {', '.join(TESTS)}")
    for title, draw in cases.items():
        draws = (draw(np.random.default_rng(seed)) for seed in range(N_DRAWS))
        found = [[test(*sets) < 0.05 for test in TESTS.values()] for sets in draws]
        print(f"  {title:<30}", *(f"{share:6.1%}" for share in np.mean(found, axis=0)))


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
    """Split 1,500 random rows of each set two to one, and the weather by its days."""
    vectors = sentence_vectors(data.table("banking77")["text"].tolist())
    weather = data.table("weather")
    sets = {"tickets": vectors, "repeated tickets": None}
    sets |= {name: data.table(name) for name in ("credit_data", "ames")}
    sets["weather, by days"] = weather.loc[:, "temp":"visib"]
    for title, X in sets.items():
        alarms = []
        for seed in range(200):
            rng, groups = np.random.default_rng(seed), None
            if X is None:  # each set repeats its own rows, as retries do
                old, new = np.split(rng.choice(vectors, 500, replace=False), [333])
                old, new = (s.repeat(rng.geometric(0.3, len(s)), 0) for s in (old, new))
            elif title.startswith("weather"):
                days = (100 * weather["month"] + weather["day"]).to_numpy()
                chosen = np.split(rng.choice(np.unique(days), 45, replace=False), [30])
                old, new = (X[np.isin(days, own)] for own in chosen)
                groups = [days[np.isin(days, own)] for own in chosen]
            else:
                rows = np.split(rng.choice(len(X), 1500, replace=False), [1000])
                old, new = (X.take(own, axis=0) for own in rows)
            report = drift_report(old, new, groups=groups, n_jobs=-1)
            alarms.append(report.p_value < 0.05)
        # Two standard errors above 5%.
        target(f"{title}: p under 0.05 in 200 splits", np.mean(alarms), at_most=0.08)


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
