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
from sklearn.random_projection import SparseRandomProjection

from skembedviz import JLCheckTransformer, JLProjection
from skembedviz._utils.rows import dense
from skembedviz.metrics import distortion_report

from .harness import case, measure, race, speedup, target


def best_of_three(function):
    return min((measure(function) for _ in range(3)), key=lambda run: run.seconds)


@case
def search(data):
    for name, X, most in (
        ("Fashion-MNIST", data.pixels(2000), 380),
        ("glosses", data.tfidf(2000), 760),
    ):
        before = pdist(dense(X), "sqeuclidean")
        for rate, limit in ((0, most), (0.01, 199)):
            print(
                f"\nSearch, 2,000 rows of {name}, eps=0.3, "
                f"max_violation_rate={rate}, 10 seeds"
            )
            found, costs, outside = [], [], []
            for seed in range(10):
                make = partial(
                    JLCheckTransformer,
                    eps=0.3,
                    max_violation_rate=rate,
                    n_jobs=-1,
                    random_state=seed,
                )
                run = best_of_three(partial(make().fit, X))
                found.append(run.result.n_components_)
                plain = best_of_three(partial(make(n_components=found[-1]).fit, X))
                costs.append(run.seconds / plain.seconds)
                ratios = (
                    pdist(run.result.transform(X), "sqeuclidean")[before > 0]
                    / before[before > 0]
                )
                outside.append(np.mean(abs(ratios - 1) > 0.3))
            print(
                f"  dimensions: {sorted(found)}; mean cost {np.mean(costs):.1f} checks"
            )
            target("most dimensions", max(found), at_most=limit)
            target("most pairs outside, by pdist", max(outside), at_most=rate)
            target("highest cost, in plain checks", max(costs), at_most=5)


@case
def sparse_quality(data):
    for name, X in (
        ("glosses", data.tfidf(2000)),
        ("one-hot rows", sp.eye(2000, 7000)),
    ):
        print(f"\nShare of pairs outside eps, 2,000 {name}, mean of 3 seeds")
        for eps in (0.1, 0.2, 0.3, 0.4, 0.5):
            bound = JLProjection(eps=eps).fit(sp.csr_array((2000, 2**20))).n_components_
            for k in (bound // 3, bound):
                makers = {
                    kind: partial(JLProjection, kind=kind)
                    for kind in ("sparse", "gaussian")
                }
                makers["SparseRandomProjection"] = partial(
                    SparseRandomProjection, dense_output=True
                )
                rates = {
                    kind: np.mean(
                        [
                            distortion_report(
                                X,
                                make(k, random_state=s).fit_transform(X),
                                eps=eps,
                                n_jobs=-1,
                            ).violation_rate
                            for s in range(3)
                        ]
                    )
                    for kind, make in makers.items()
                }
                print(
                    f"  eps={eps} k={k:<5}",
                    *(f"{n} {r:.1e}" for n, r in rates.items()),
                    sep="  ",
                )


@case
def sparse_speed(data):
    X = HashingVectorizer().transform(data.glosses())
    sides = {
        "ours": lambda: JLProjection(844).fit_transform(X).shape,
        "scikit-learn": lambda: (
            SparseRandomProjection(844, dense_output=True).fit_transform(X).shape
        ),
    }
    speedup(
        race(f"Fit and transform, {X.shape[0]:,} hashed glosses to 844", sides),
        "scikit-learn",
        3,
    )
    fitted = JLCheckTransformer(eps=0.3, random_state=0).fit(X)
    target(
        "MB of a pickled JLCheckTransformer", len(pickle.dumps(fitted)) / 1e6, at_most=1
    )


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
