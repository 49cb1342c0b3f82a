"""What earlier releases stored still opens whole, and behaves as it did.

``python -m tests.test_pickles NAME`` stores the objects of the current code.
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skembedviz import FastTSNE, JLCheckTransformer, JLProjection, make_table_encoder
from skembedviz.metrics import (
    distortion_report,
    drift_report,
    gap_report,
    make_quality_scorer,
    quality_report,
    region_report,
)

FOLDER = Path(__file__).parent / "pickles"
TABLE = pd.DataFrame(
    {
        "age": [20, None, 40, 31],
        "sex": ["f", "m", None, "f"],
        "day": np.array(
            ["2020-01-01", "NaT", "2021-05-01", "2020-07-01"], "datetime64[s]"
        ),
    }
)
FILES = sorted(FOLDER.glob("*.pickle"))
# A scikit-learn estimator inside a pickle warns under any other scikit-learn.
pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.InconsistentVersionWarning"
)


def store(name):
    X, new = np.random.default_rng(0).normal(size=(2, 40, 30))
    X, new = X * (abs(X) > 0.5), new * (abs(new) > 0.5)
    rows = np.vstack([X[:3], new])
    check = {"eps": 0.9, "max_samples": 25, "on_violation": "ignore", "random_state": 0}
    tsne = {"perplexity": 5, "random_state": 0}
    estimators = [
        JLProjection(5, random_state=0).fit(X),
        JLProjection(9, kind="sparse", random_state=0).fit(X),
        JLCheckTransformer(**check).fit(X),
        JLCheckTransformer(n_components=9, **check).partial_fit(X),
        FastTSNE(**tsne).fit(X),
        FastTSNE(metric="cosine", **tsne).fit(sp.csr_matrix(X)),
        FastTSNE(max_samples=25, **tsne).fit(X),
        FastTSNE(1, metric="manhattan", **tsne).fit(X.astype(np.float32)),
        FastTSNE(3, neighbors="approximate", **tsne).fit(X),
        FastTSNE(metric="minkowski", metric_params={"p": 3}, **tsne).fit(X),
        JLCheckTransformer(min_recall=0.5, metric="cosine", **check).fit(X),
        JLCheckTransformer(
            n_components=9, min_recall=0.5, n_neighbors=3, **check
        ).partial_fit(X),
    ]
    estimators[-2:-2] = [
        FastTSNE(global_weight=0.5, exaggeration=2, warm_start=True, **tsne).fit(X),
        FastTSNE(neighbors="approximate", **tsne).fit(sp.csr_matrix(X)),
    ]
    pipeline = make_pipeline(
        StandardScaler(), JLCheckTransformer(n_components=20, **check), FastTSNE(**tsne)
    ).fit(X)
    search = GridSearchCV(
        JLProjection(random_state=0),
        {"n_components": [2, 9]},
        scoring=make_quality_scorer("recall", n_neighbors=3, metric="cosine"),
        cv=2,
    ).fit(X)
    reports = [
        measure(X, X[:, :9], max_samples=max_samples)
        for measure in (distortion_report, quality_report)
        for max_samples in (None, 20)
    ]
    blobs = make_blobs(150, centers=[[0, 0], [20, 0]], random_state=0)[0]
    reports += [region_report(blobs, blobs), estimators[-1].quality_report_]
    reports.append(gap_report(blobs, np.where(blobs[:, 0] > 10, "far", "near")))
    reports.append(drift_report(X, new))
    stream = pickle.loads(pickle.dumps(estimators[3]))
    stored = {
        "rows": rows,
        "estimators": [
            (estimator, estimator.transform(rows)) for estimator in estimators
        ],
        "composites": [(model, model.transform(rows)) for model in (pipeline, search)],
        "encoder": (
            encoder := make_table_encoder().fit(TABLE),
            encoder.transform(TABLE),
        ),
        "search_score": search.score(rows),
        "reports": [(report, report.to_dict()) for report in reports],
        "resumed": stream.partial_fit(rows).report_.to_dict(),
    }
    with (FOLDER / f"{name}.pickle").open("xb") as file:
        pickle.dump(stored, file, protocol=4)


@pytest.fixture(params=FILES, ids=lambda path: path.stem)
def stored(request):
    return pickle.loads(request.param.read_bytes())


def test_estimators_transform_print_and_clone(stored):
    for estimator, expected in stored["estimators"]:
        assert_allclose(estimator.transform(stored["rows"]), expected, atol=1e-4)
        assert len(estimator.get_feature_names_out()) == expected.shape[1]
        assert type(estimator).__name__ in repr(estimator)
        assert clone(estimator).get_params() == estimator.get_params()


def test_reports(stored):
    for report, expected in stored["reports"]:
        assert report.to_dict().items() >= expected.items()
        assert ("exact" if expected["exact"] else "sampled") in str(report)
        assert report == pickle.loads(pickle.dumps(report))
    checked = stored["estimators"][2][0]
    assert checked.min_recall is None and checked.quality_report_ is None
    assert checked.passed_ == (checked.report_.violation_rate == 0)
    assert checked.report_.n_components == checked.n_components_


def test_what_an_old_report_of_regions_lacks_reads_as_none():
    report = pickle.loads((FOLDER / "0.2.0.pickle").read_bytes())["reports"][4][0]
    assert report.n_clusters == 2 and report.gaps["holds"].dtype == bool
    assert report.max_clusters is report.max_cluster_labels is None
    assert report.gaps["links"] is report.gaps["column"] is None
    assert "clusters  2" in repr(report)


@pytest.mark.parametrize("added", [{}, dict.fromkeys(["verdict", "links", "column"])])
def test_gaps_that_held_in_an_old_report_are_apart(added):
    report = pickle.loads((FOLDER / "0.2.0.pickle").read_bytes())["reports"][4][0]
    # The stored report lists no gap, so it gets two in the form of its release.
    old = {"first": [0, 1], "second": [1, 2], "depth": [1, 0], "holds": [True, False]}
    vars(report)["gaps"] = {name: np.array(old[name]) for name in old} | added
    opened = pickle.loads(pickle.dumps(report))
    assert opened.gaps["verdict"].tolist() == ["apart", "joined"]
    assert {name: opened.gaps[name].tolist() for name in old} == old
    assert "1 apart, 0 undecided, 1 joined" in repr(opened)


def test_a_warm_start_names_its_tuned_metric_as_released_pickles_do():
    tsne = FastTSNE(metric="minkowski", metric_params={"p": 3}, warm_start=True)
    tsne.set_params(perplexity=2, max_iter=1).fit(np.eye(9))
    assert b"skembedviz._neighbors.metric\nTunedMetric" in pickle.dumps(tsne, 2)


def test_a_stream_resumes(stored):
    stream = stored["estimators"][3][0]
    resumed = stream.partial_fit(stored["rows"]).report_.to_dict()
    for name, value in stored["resumed"].items():
        assert resumed[name] == pytest.approx(value)


# The first file holds none of these.
@pytest.mark.parametrize(
    "path", [p for p in FILES if p.stem != "0.1.0"], ids=lambda p: p.stem
)
def test_a_pipeline_and_a_search_with_our_scorer(path):
    stored = pickle.loads(path.read_bytes())
    for model, expected in stored["composites"]:
        assert_allclose(model.transform(stored["rows"]), expected, atol=1e-4)
    search = stored["composites"][1][0]
    assert search.score(stored["rows"]) == pytest.approx(stored["search_score"])


def test_an_earlier_estimator_places_rows_exactly_and_takes_new_options():
    stored = pickle.loads((FOLDER / "0.3.0.pickle").read_bytes())
    tsne = stored["estimators"][8][0]
    assert tsne.neighbors == "approximate" and tsne._laid_out.method == "exact"
    assert tsne.set_params(warm_start=True).fit(stored["rows"]).n_iter_ == 500


def test_a_stored_map_knows_its_rows_and_starts_warm(stored):
    tsne, rows = stored["estimators"][4][0], stored["rows"]
    fingerprints = tsne._laid_out.fingerprints_of(rows, 1)
    assert tsne._laid_out.find(fingerprints)[:4].tolist() == [0, 1, 2, -1]
    for estimator, _ in stored["estimators"]:
        if getattr(estimator, "warm_start", False):
            before = estimator.embedding_
            after = estimator.fit_transform(np.vstack([estimator._train, rows[3:5]]))
            assert np.corrcoef(before.ravel(), after[:40].ravel())[0, 1] > 0.9


@pytest.mark.parametrize("release", ["0.4.0", "0.4.1"])
def test_a_table_encoder_transforms_and_selects_as_it_did(release):
    stored = pickle.loads((FOLDER / f"{release}.pickle").read_bytes())
    encoder, expected = stored["encoder"]
    assert_allclose(encoder.transform(TABLE), expected)
    frame = encoder[0].transform(TABLE)
    selected = [select(frame) for _, _, select in encoder[-1].transformers]
    assert selected == [["age"], ["day"], ["sex"]]
    names = ["age", "day", "sex=f", "sex=m", "sex=missing"]
    assert encoder.get_feature_names_out().tolist() == names


if __name__ == "__main__":
    store(sys.argv[1])
