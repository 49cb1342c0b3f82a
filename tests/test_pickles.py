"""What earlier releases stored still opens whole, and behaves as it did.

Run this module to store the objects of the current release.
"""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import skembedviz
from skembedviz import FastTSNE, JLCheckTransformer, JLProjection
from skembedviz.metrics import distortion_report, quality_report

FOLDER = Path(__file__).parent / "pickles"


def store():
    X, new = np.random.default_rng(0).normal(size=(2, 40, 30))
    check = {"eps": 0.9, "max_samples": 25, "on_violation": "ignore", "random_state": 0}
    estimators = [
        JLProjection(5, random_state=0).fit(X),
        JLProjection(9, kind="sparse", random_state=0).fit(X),
        JLCheckTransformer(**check).fit(X),
        JLCheckTransformer(n_components=9, **check).partial_fit(X),
        FastTSNE(perplexity=5, random_state=0).fit(X),
    ]
    reports = [distortion_report(X, X[:, :9]), quality_report(X, X[:, :2])]
    stream = pickle.loads(pickle.dumps(estimators[3]))
    stored = {
        "rows": np.vstack([X[:3], new]),
        "estimators": [(e, e.transform(np.vstack([X[:3], new]))) for e in estimators],
        "reports": [(report, report.to_dict()) for report in reports],
        "resumed": stream.partial_fit(np.vstack([X[:3], new])).report_.to_dict(),
    }
    FOLDER.mkdir(exist_ok=True)
    with (FOLDER / f"{skembedviz.__version__}.pickle").open("xb") as file:
        pickle.dump(stored, file, protocol=4)


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.pickle")), ids=lambda p: p.stem)
def test_stored_objects(path):
    stored = pickle.loads(path.read_bytes())
    for estimator, expected in stored["estimators"]:
        assert_allclose(estimator.transform(stored["rows"]), expected, atol=1e-4)
        assert len(estimator.get_feature_names_out()) == expected.shape[1]
        assert type(estimator).__name__ in repr(estimator)
    for report, expected in stored["reports"]:
        assert report.to_dict().items() >= expected.items() and "exact" in str(report)
    checked, stream = (stored["estimators"][i][0] for i in (2, 3))
    assert checked.report_.n_components == checked.n_components_
    resumed = stream.partial_fit(stored["rows"]).report_.to_dict()
    for name, value in stored["resumed"].items():
        assert resumed[name] == pytest.approx(value)


if __name__ == "__main__":
    store()
