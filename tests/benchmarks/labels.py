"""Finding planted wrong labels, beside cleanlab on a logistic regression."""

from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict

from skembedviz.metrics import label_agreement_scores, label_quality_scores

from .datasets import sentence_vectors
from .harness import case, race, speedup, target


def cleanlab_scores(X, y):
    from cleanlab.rank import get_label_quality_scores

    held_out = cross_val_predict(LogisticRegression(), X, y, method="predict_proba")
    return get_label_quality_scores(y, held_out)


def compare(name, X, y):
    """Swap 3% of the labels for any class, and then for the nearest."""
    rng, y = np.random.default_rng(0), np.unique(y, return_inverse=True)[1]
    centers = np.array([X[y == c].mean(axis=0) for c in range(y.max() + 1)])
    nearest = np.linalg.norm(centers[:, None] - centers, axis=2).argsort()[:, 1]
    is_wrong = rng.random(len(y)) < 0.03
    random = (y + rng.integers(1, len(centers), len(y))) % len(centers)
    for kind, other in (("any", random), ("the nearest", nearest[y])):
        noisy = np.where(is_wrong, other, y)
        sides = {
            "label agreement": partial(label_agreement_scores, X, noisy, n_jobs=-1),
            "ours": partial(label_quality_scores, X, noisy, n_jobs=-1),
            "cleanlab": partial(cleanlab_scores, X, noisy),
        }
        runs = race(f"{name}, 3% of labels swapped for {kind} class", sides, 1)
        speedup(runs, "cleanlab", at_least=2)
        votes, ours, peer = (
            average_precision_score(is_wrong, -run.result) for run in runs.values()
        )
        print(f"  average precision: label agreement {votes:.3f}, cleanlab {peer:.3f}")
        target("average precision", ours, at_least=max(votes, peer))


@case
def wrong_labels(data):
    n = 10_000
    compare("Fashion-MNIST, 10,000 x 784", data.pixels(n), data.labels(n))
    vectors = sentence_vectors(data.glosses(n))
    compare("Sentence vectors, 10,000 x 384", vectors, data.topics(n))
