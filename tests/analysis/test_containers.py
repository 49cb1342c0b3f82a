"""One table in every container: each call that takes columns gives one result."""

import base64
import datetime as dt
import json
import re
import zlib

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from skembedviz import EmbeddingDisplay, FastTSNE, JLCheckTransformer
from skembedviz.metrics import (
    distortion_report,
    label_agreement_scores,
    neighbor_recall_curve,
    novelty_scores,
    quality_report,
    region_report,
)
from tests.helpers import names

N = 120
GROUPS = np.arange(N) % 3
X = np.random.default_rng(0).normal(size=(N, 4)) + 9 * np.eye(4)[GROUPS]
NAMES = ["x1", "x2", "2001", "$a$ <b>"]
ZONE = dt.timezone(dt.timedelta(hours=9))
LEVELS = ["low", "mid", "high"]


def with_nulls(values):
    return [None if row % 4 == 3 else value for row, value in enumerate(values)]


ARROW = pa.table(
    {
        "word": with_nulls(np.array(["oak", "ash", "elm"])[GROUPS].tolist()),
        "kind": pa.array(with_nulls(["a", "b", "a"] * 40)).dictionary_encode(),
        "level": pa.DictionaryArray.from_arrays(
            pa.array(with_nulls(GROUPS.tolist()), pa.int8()), LEVELS, ordered=True
        ),
        "flag": with_nulls((GROUPS == 1).tolist()),
        "count": with_nulls(GROUPS.tolist()),
        "id": with_nulls([2**60 + row for row in range(N)]),
        "x1": with_nulls((X[:, 1] * 2).tolist()),
        "when": pa.array(
            with_nulls([dt.datetime(2020, 1, 1 + g, tzinfo=ZONE) for g in GROUPS]),
            pa.timestamp("us", "Asia/Tokyo"),
        ),
        "wait": with_nulls([dt.timedelta(hours=row) for row in range(N)]),
        "tags": with_nulls([["red", "big"][: 1 + g % 2] for g in GROUPS]),
        "vector": pa.array(X[:, :2].tolist(), pa.list_(pa.float64(), 2)),
    }
)
PANDAS = ARROW.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
TABLES = {
    "arrow": ARROW,
    "arrow in chunks": pa.concat_tables([ARROW[:50], ARROW[50:]]),
    "arrow arrays": {name: ARROW[name].combine_chunks() for name in ARROW.column_names},
    "pandas on arrow": ARROW.to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.from_arrow(ARROW).with_columns(
        pl.col("level").cast(pl.String).cast(pl.Enum(LEVELS))
    ),
    "numpy": {name: PANDAS[name].to_numpy(object) for name in PANDAS}
    | {"level": PANDAS["level"], "wait": PANDAS["wait"].to_numpy(), "vector": X[:, :2]},
}
MATRICES = {
    "numpy": X,
    "lists": X.tolist(),
    "sparse": sp.csr_matrix(X),
    "pandas": pd.DataFrame(X, columns=NAMES),
    "polars": pl.DataFrame(X, schema=NAMES, orient="row"),
    "arrow": pa.table(dict(zip(NAMES, X.T, strict=True))),
}
DRAWABLE = ARROW.column_names[:-1]


@pytest.fixture(params=TABLES)
def table(request):
    return TABLES[request.param]


def show(**params):
    return EmbeddingDisplay.from_embedding(X[:, :2], **params)


def look(display):
    """Return the colors, and the words of the key."""
    display.scatter_.update_scalarmappable()
    key = display.colorbar_.get_ticks().tolist() if display.colorbar_ else None
    words = names(display) if display.legend_ else None
    return display.scatter_.get_facecolors().round(6).tolist(), key, words


def cells(column):
    return [
        list(v) if isinstance(v, list | np.ndarray) else None if pd.isna(v) else v
        for v in column
    ]


def columns_of_the_page(display, path):
    display.save_html(path)
    page = path.read_text("utf-8")
    start = re.search(r'\{"maps": ', page).start()
    columns = json.JSONDecoder().raw_decode(page, start)[0]["columns"]
    return {column["name"]: column for column in columns}


@pytest.mark.slow
def test_colors_and_keys(table):
    own, expected = show(data=table, legend="side"), show(data=PANDAS, legend="side")
    for name in DRAWABLE:
        assert look(own.plot(color_by=name)) == look(expected.plot(color_by=name)), name
    own.plot(color_by="y"), expected.plot(color_by="y")
    for name in DRAWABLE[:-1]:
        own.y, expected.y = table[name], PANDAS[name]
        assert look(own.plot()) == look(expected.plot()), name


def test_the_right_values(table):
    display = show(data=table, legend="side")
    assert names(display.plot(color_by="kind")) == ["a", "b", "missing (30)"]
    assert names(display.plot(color_by="level")) == [*LEVELS, "missing (30)"]
    assert names(display.plot(color_by="tags")) == ["red", "red, big", "missing (30)"]
    assert display.plot(color_by="wait").colorbar_.ax.get_ylabel() == "wait (days)"
    midnights = display.plot(color_by="when").scatter_.get_array().compressed()
    assert set(midnights % 1) == {0}
    with pytest.raises(ValueError, match="'vector' holds vectors"):
        display.plot(color_by="vector")
    for name in ("tags", "vector"):
        with pytest.raises(ValueError, match="y must hold one label"):
            show(y=table[name])


@pytest.mark.slow
def test_frames(table):
    own, expected = (
        show(y=each["level"], texts=each["word"], data=each, X=MATRICES["pandas"])
        for each in (table, PANDAS)
    )
    frame, wanted = own.to_frame(), expected.to_frame()
    assert list(frame) == list(wanted)
    for name in frame:
        assert cells(frame[name]) == cells(wanted[name]), name
    assert cells(frame["id"]) == ARROW["id"].to_pylist()
    assert frame["when"][0].utcoffset() == ZONE.utcoffset(None)
    own.texts = expected.texts = None
    described = own.describe("y")
    assert (
        described["sets_apart"].tolist()
        == expected.describe("y")["sets_apart"].tolist()
    )
    assert {"word=oak", "x1_data"} <= {
        k for own in described["effect_sizes"] for k in own
    }


@pytest.mark.slow
def test_pages(table, tmp_path):
    own, expected = (
        columns_of_the_page(show(data=each), tmp_path / "map.html")
        for each in (table, PANDAS)
    )
    assert list(own) == ["", *DRAWABLE]
    for name in DRAWABLE:
        assert own[name] == expected[name], name
    ids = json.loads(zlib.decompress(base64.b64decode(own["id"]["names"]["packed"])))
    assert ids[:3] == [str(2**60 + row) for row in range(3)]


def test_labels_to_score_and_to_fit_with(table):
    for name in ("word", "kind", "level", "flag", "count"):
        scores = label_agreement_scores(X, table[name])
        assert_array_equal(scores, label_agreement_scores(X, PANDAS[name]))
        assert np.isnan(scores).sum() == 30
    words = table["word"][:3]
    added = EmbeddingDisplay.from_estimator(PCA(2), X).add(X[:3], words, texts=words)
    assert added.to_frame()["text"].tolist() == ["oak", "ash", "elm"]


@pytest.mark.slow
@pytest.mark.parametrize("form", MATRICES)
def test_rows_in_every_form(form):
    own = MATRICES[form]
    Z = X[:, :2]
    for measure in (quality_report, distortion_report, region_report):
        assert repr(measure(own, Z)) == repr(measure(X, Z))
    assert_allclose(novelty_scores(own, own), novelty_scores(X, X))
    assert_allclose(neighbor_recall_curve(own, Z)[1], neighbor_recall_curve(X, Z)[1])
    check = JLCheckTransformer(n_components=4, random_state=0)
    assert_allclose(check.fit_transform(own), check.fit_transform(X))
    assert FastTSNE(max_iter=3).fit_transform(own).shape == (N, 2)


@pytest.mark.parametrize("form", ["pandas", "polars", "arrow"])
def test_columns_keep_the_names_that_the_user_gave(form):
    display = EmbeddingDisplay.from_estimator(
        PCA(2), MATRICES[form], GROUPS, loadings=4
    )
    assert [
        text.split(" high")[0] for text in display.describe()["sets_apart"]
    ] == NAMES[:3]
    assert {text.get_text() for text in display.loadings_.get_texts()} == set(NAMES)
    assert display.plot_samples([2]).axes[0].texts[0].get_text().startswith("2001 +")
    assert display.plot(color_by="x2").colorbar_.ax.get_ylabel() == "x2"
    assert display.add(MATRICES[form]).report.recall > 0.5


@pytest.mark.parametrize(
    "column",
    [
        lambda: pa.DictionaryArray.from_arrays([0, 1, 2] * 40, ["b", "a", "a"]),
        lambda: pl.Series([2**70, 1, 1] * 40, dtype=pl.Int128),
        lambda: pd.Series(["b", "a", "a"] * 40, dtype=pd.ArrowDtype(pa.string_view())),
    ],
)
def test_rare_types(column):
    display = show(y=column(), data={"c": column()}, legend="side")
    assert sorted(display.describe()["size"]) == [40, 80]
    assert str(display.plot(color_by="c").to_frame()["c"][0]) == str(column()[0])


def test_arrow_labels_reach_a_supervised_step():
    y = pa.chunked_array([np.array(LEVELS)[GROUPS]]).dictionary_encode()
    display = EmbeddingDisplay.from_estimator(LinearDiscriminantAnalysis(), X, y)
    assert sorted(display.estimator_.classes_) == sorted(LEVELS)
