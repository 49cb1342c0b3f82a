"""The search for the fewest dimensions, sparse text, and streams."""

import pickle
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.spatial.distance import pdist
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.random_projection import (
    SparseRandomProjection,
    johnson_lindenstrauss_min_dim,
)

from skembedviz import JLCheckTransformer, JLProjection
from skembedviz._utils.rows import dense
from skembedviz.metrics import distortion_report

from .harness import case, measure, race, speedup, target


def best_of_three(function):
    return min((measure(function) for _ in range(3)), key=lambda run: run.seconds)


@case
def search(data):
    sets = {
        "Fashion-MNIST": (data.pixels(2000), 380),
        "glosses": (data.tfidf(2000), 760),
    }
    for name, (X, most) in sets.items():
        before = pdist(dense(X), "sqeuclidean")
        for rate, limit in ((0, most), (0.01, 199)):
            print(f"\nSearch, 2,000 rows of {name}, eps=0.3, rate {rate}, 10 seeds")
            check = partial(JLCheckTransformer, eps=0.3, max_violation_rate=rate)
            found, costs, outside = [], [], []
            for seed in range(10):
                make = partial(check, n_jobs=-1, random_state=seed)
                run = best_of_three(partial(make().fit, X))
                found.append(run.result.n_components_)
                plain = best_of_three(partial(make(n_components=found[-1]).fit, X))
                costs.append(run.seconds / plain.seconds)
                after = pdist(run.result.transform(X), "sqeuclidean")
                ratios = after[before > 0] / before[before > 0]
                outside.append(np.mean(abs(ratios - 1) > 0.3))
            print(f"  dimensions: {sorted(found)}; mean cost {np.mean(costs):.1f}")
            target("most dimensions", max(found), at_most=limit)
            target("most pairs outside, by pdist", max(outside), at_most=rate)
            target("highest cost, in plain checks", max(costs), at_most=5)


def share_outside(make, X, k, eps):
    """Return the share of pairs outside eps, as the mean of three seeds."""
    projected = (make(k, random_state=seed).fit_transform(X) for seed in range(3))
    reports = (distortion_report(X, Z, eps=eps, n_jobs=-1) for Z in projected)
    return np.mean([report.violation_rate for report in reports])


@case
def sparse_quality(data):
    makers = {kind: partial(JLProjection, kind=kind) for kind in ("sparse", "gaussian")}
    makers["scikit-learn"] = partial(SparseRandomProjection, dense_output=True)
    sets = {"glosses": data.tfidf(2000), "one-hot rows": sp.eye(2000, 7000)}
    for name, X in sets.items():
        print(f"\nShare of pairs outside eps, 2,000 {name}, mean of 3 seeds")
        for eps in (0.1, 0.2, 0.3, 0.4, 0.5):
            bound = johnson_lindenstrauss_min_dim(2000, eps=eps)
            for k in (bound // 3, bound):
                print(f"  eps={eps} k={k:<5}", end="")
                for kind, make in makers.items():
                    print(f"  {kind} {share_outside(make, X, k, eps):.1e}", end="")
                print()


@case
def sparse_speed(data):
    X = HashingVectorizer().transform(data.glosses())
    peer = SparseRandomProjection(844, dense_output=True)
    sides = {
        "ours": lambda: JLProjection(844).fit_transform(X).shape,
        "scikit-learn": lambda: peer.fit_transform(X).shape,
    }
    runs = race(f"Fit and transform, {X.shape[0]:,} hashed glosses to 844", sides)
    speedup(runs, "scikit-learn", 3)
    stored = pickle.dumps(JLCheckTransformer(eps=0.3, random_state=0).fit(X))
    target("MB of a pickled JLCheckTransformer", len(stored) / 1e6, at_most=1)


def run_stream(path, project):
    check = JLCheckTransformer(eps=0.3, on_violation="ignore", random_state=0)
    with pd.read_csv(path, chunksize=10_000) as chunks:
        for chunk in chunks:
            X = HashingVectorizer().transform(chunk["text"])
            check.partial_fit(X)
            if project:
                check.transform(X)
    return check.report_.n_samples


@case
def stream(data):
    with tempfile.TemporaryDirectory() as folder:
        short, long = Path(folder, "short.csv"), Path(folder, "long.csv")
        pd.DataFrame({"text": data.glosses() * 2}).to_csv(short, index=False)
        pd.DataFrame({"text": data.glosses() * 20}).to_csv(long, index=False)
        sides = {
            "short": partial(run_stream, short, True),
            "ten times as long": partial(run_stream, long, True),
            "long, without transform": partial(run_stream, long, False),
        }
        run_stream(short, True)
        runs = race(
            "read_csv, hashing, partial_fit and transform, by 10,000 rows", sides, 1
        )
        growth = runs["ten times as long"].megabytes / runs["short"].megabytes
        target("memory, long over short", growth, at_most=1.05)
        for name in list(sides)[1:]:
            run, size = runs[name], long.stat().st_size
            print(
                f"  {name}: {run.result:,} rows, "
                f"{run.result / run.seconds:,.0f} rows/s, "
                f"{size / 1e6 / run.seconds:.1f} MB/s, 50 GB in "
                f"{50e9 / size * run.seconds / 3600:.1f} h"
            )
