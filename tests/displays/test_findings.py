"""Findings: silence on clean data, and each planted fault beside the others."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, make_blobs, make_moons, make_swiss_roll
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skembedviz import DriftDisplay, EmbeddingDisplay, make_table_encoder
from skembedviz._analysis.texts import first_equal_texts

DESCRIPTIONS = {"clusters", "distortion"}


def by_kind(findings):
    return {finding.kind: finding for finding in reversed(findings)}


def clean_sets(n, seed):
    r = np.random.default_rng([n, seed])
    yield from ((r.normal(size=(n, d)), None) for d in (2, 5, 40))
    yield from ((r.random((n, 2)), None), (r.standard_t(3, (n, 4)), None))
    yield r.lognormal(size=(n, 5)), None
    yield np.round(r.normal(3, 1, (n, 1)) + r.normal(0, 0.8, (n, 6))).clip(1, 5), None
    yield np.round(r.normal(size=(n, 3)), 1), None
    yield (r.random((n, 12)) < 0.3) * 1.0, None
    yield make_swiss_roll(n, noise=0.1, random_state=seed)[0], None
    yield make_moons(n, noise=0.08, random_state=seed)
    yield make_blobs(n, 10, centers=3, cluster_std=[0.3, 1, 3], random_state=seed)


def warnings_on_clean_data(sizes, seeds):
    for n in sizes:
        for seed in seeds:
            for X, y in clean_sets(n, seed):
                r = np.random.default_rng(seed)
                data = {"batch": r.choice([*"abc"], n), "depth": r.random(n)}
                findings = EmbeddingDisplay(X[:, :2], y=y, X=X, data=data).findings()
                yield [f.text for f in findings if f.kind not in DESCRIPTIONS]


@pytest.mark.slow
def test_clean_data_gets_no_warning():
    told = list(warnings_on_clean_data((60, 200, 700), [0]))
    assert len(told) == 36 and sum(map(bool, told)) <= 1, told


@pytest.fixture(scope="module")
def faulty():
    r = np.random.default_rng(0)
    X, y = make_blobs(900, 8, centers=3, random_state=0)
    batch = r.choice(["a", "b"], 900)
    X[:, 0] += 3 * (batch == "b")
    X[[3, 4, 5], 6] = 500
    X[880:] = X[100:120] + 1e-3 * r.normal(size=(20, 8))
    y[880:], batch[880:] = y[100:120], batch[100:120]
    y[899] = (y[899] + 1) % 3
    data = {"batch": batch, "noise": r.choice([*"xyz"], 900)}
    X = pd.DataFrame(X).add_prefix("v")
    return EmbeddingDisplay.from_estimator(PCA(2), X, y, data=data)


def test_each_fault_is_found_beside_the_others(faulty):
    found = by_kind(faulty.findings())
    assert sorted(found["outliers"].rows) == [3, 4, 5]
    assert "The cause is `v6`, such as 500." in found["outliers"].text
    assert sorted(found["copies"].rows) == [*range(100, 120), *range(880, 900)]
    assert found["copies"].rows[:2].tolist() == [119, 899]
    assert found["copies"].text.startswith("20 rows repeat")
    assert found["copies"].text.endswith("In 1 pair the labels differ.")
    assert found["clusters"].values["n_clusters"] >= 3
    column = found["column"].values
    assert column["column"] == "batch" and column["chance"] == pytest.approx(0.5, 0.01)
    X, batch = faulty.X.to_numpy(), faulty.data["batch"]
    nearest = np.linalg.norm(X[:, None] - X, axis=2).argsort()[:, 1:11]
    assert column["share"] == pytest.approx(np.mean(batch[nearest] == batch[:, None]))
    copy_of = faulty.to_frame(["copy_of"])["copy_of"].dropna()
    assert copy_of.to_dict() == dict(zip(range(880, 900), range(100, 120), strict=True))


def test_findings_print_and_convert(faulty):
    findings = pickle.loads(pickle.dumps(faulty.findings()))
    assert findings.to_frame()["text"].tolist() == [f.text for f in findings]
    assert all(f.text in str(findings) and f.explanation for f in findings)
    restored = json.loads(json.dumps(findings.to_dict(), allow_nan=False))
    assert restored["findings"][0]["rows"] == findings[0].rows.tolist()
    assert {*restored["nothing_found"], *by_kind(findings)} == {*findings.checked}
    assert "no X was given" in str(EmbeddingDisplay(faulty.embedding).findings())


def test_a_regression_of_ratings_is_judged_by_its_differences():
    X, stars = make_blobs(300, centers=3, cluster_std=0.3, random_state=0)
    predicted = stars + np.where(stars == 2, 0.9, 0.1) + np.arange(300) * 1e-9
    found = EmbeddingDisplay(X, X=X, y=stars).findings(predicted)
    (error,) = (each for each in found if each.kind == "errors")
    assert "off on average by 0.9, against 0.1 elsewhere" in error.text


def test_corrupt_images_stand_out_although_distances_are_tied(digits):
    X = digits.data.copy()
    X[:4] = 16 * np.random.default_rng(0).integers(2, size=(4, 64))
    findings = EmbeddingDisplay(X[:, 20:22], X=X).findings()
    (found,) = (each for each in findings if each.kind == "outliers")
    assert sorted(found.rows) == [0, 1, 2, 3]


def test_a_users_text_stays_text(faulty):
    X, data = faulty.X.rename(columns={"v6": "<b>"}), {"<i>": faulty.data["batch"]}
    page = EmbeddingDisplay(faulty.embedding, X=X, data=data).findings()._repr_html_()
    assert "&lt;b&gt;" in page and "<b>" not in page and "<i>" not in page


@pytest.mark.slow
def test_a_finding_leads_to_its_rows(faulty):
    display = pickle.loads(pickle.dumps(faulty))
    for finding in display.findings():
        figure = display.plot_samples(finding)
        shown = [int(ax.get_gid().split()[1]) for ax in figure.axes]
        assert shown == finding.rows[:24].tolist()
    finding = by_kind(display.findings())["outliers"]
    by_finding = display.plot(highlight=finding).scatter_.get_facecolors().copy()
    mask = np.isin(np.arange(900), [3, 4, 5])
    assert (by_finding == display.plot(highlight=mask).scatter_.get_facecolors()).all()
    with pytest.raises(ValueError, match="another, larger map"):
        EmbeddingDisplay(faulty.embedding[:3]).plot(highlight=finding)


@pytest.mark.parametrize("n_rows", [1, 8, 25])
def test_a_small_far_group_is_outliers(n_rows):
    X = np.random.default_rng(0).normal(size=(1000, 10))
    X[:n_rows] += 15
    findings = by_kind(EmbeddingDisplay(X[:, :2], X=X).findings())
    if n_rows < 15:
        assert sorted(findings["outliers"].rows) == list(range(n_rows))
        assert findings["outliers"].values["column"] is None
    else:  # so many are a cluster
        assert findings["clusters"].values["n_clusters"] == 2


def test_a_pattern_of_missing_values():
    r = np.random.default_rng(0)
    X, side = make_blobs(400, centers=[[0, 0], [9, 0]], random_state=0)
    data = {"income": np.where(side & (r.random(400) < 0.9), np.nan, r.random(400))}
    finding = by_kind(EmbeddingDisplay(X, X=X, data=data).findings())["column"]
    assert "follow where `income` is missing" in finding.text
    assert sorted(finding.rows) == np.flatnonzero(np.isnan(data["income"])).tolist()


def test_what_a_map_tears_and_what_it_wrongly_mixes():
    X, y = make_blobs(600, centers=20 * np.eye(3), random_state=0)
    r = np.random.default_rng(0)
    torn = X[:, :2] + 60 * ((y == 2) & (r.random(600) < 0.5))[:, None]
    finding = by_kind(EmbeddingDisplay(torn, y=y, X=X).findings())["distortion"]
    assert finding.values["class"] == 2 and set(y[finding.rows]) == {2}
    assert finding.values["share"] == pytest.approx(0.5, abs=0.05)
    finding = by_kind(EmbeddingDisplay(X[:, [0, 0]], y=y, X=X).findings())["distortion"]
    assert (
        sorted(finding.values["classes"]) == [1, 2] and not finding.values["in_input"]
    )
    assert "distortion" in EmbeddingDisplay(X[:, :2], y=y, X=X).findings().nothing_found


def test_where_a_model_fails():
    X, y = make_blobs(600, centers=20 * np.eye(3), random_state=0)
    r = np.random.default_rng(0)
    is_wrong = r.random(600) < np.where(y == 1, 0.4, 0.05)
    data = {"guess": np.where(is_wrong, (y + 1) % 3, y)}
    display = EmbeddingDisplay(X[:, :2], y=y, X=X, data=data)
    (finding,) = [
        f for f in display.findings("guess") if f.kind in ("errors", "column")
    ]
    assert finding.values["error"] == pytest.approx(is_wrong[y == 1].mean())
    assert finding.rows.tolist() == np.flatnonzero(is_wrong & (y == 1)).tolist()
    evenly = np.where(r.random(600) < 0.2, (y + 1) % 3, y)
    assert "errors" in display.findings(evenly).nothing_found
    display.y = X[:, 0]
    finding = display.findings(X[:, 0] + r.normal(size=600) * (1 + 4 * (y == 2)))[0]
    assert "off on average by" in finding.text and set(y[finding.rows]) == {2}
    display.y = None
    with pytest.raises(ValueError, match="pass y"):
        display.findings("guess")


@given(st.text("abc1ü", min_size=1), st.text(" .,!?'`-\t"))
def test_texts_are_equal_but_for_case_spaces_and_punctuation(text, marks):
    texts = [text, marks + marks.join(text.upper()), f"{text}€", marks, marks]
    assert first_equal_texts(texts) == [0, 0, 2, 3, 4]


@pytest.mark.parametrize("how", ["drift", "add"])
def test_leaks_by_vectors_and_by_texts(how):
    old, new = np.random.default_rng(0).normal(size=(2, 300, 10))
    texts = [[f"{word} number {i}" for i in range(300)] for word in ("Old", "new")]
    new[:5], texts[1][9] = old[20:25] + 1e-4, "old, NUMBER 7!"
    new[30, 3] = 80
    if how == "drift":
        display, start = DriftDisplay.from_estimator(PCA(2), old, new, texts=texts), 300
    else:
        display = EmbeddingDisplay.from_estimator(PCA(2), old, texts=texts[0])
        display, start = display.add(new, texts=texts[1]), 0
    findings = display.findings()
    leaks, outliers = (by_kind(findings)[kind] for kind in ("leaks", "outliers"))
    assert (leaks.rows - start).tolist() == [0, 1, 2, 3, 4, 9]
    assert (outliers.rows - start).tolist() == [30]
    assert {"drift", "copies"} <= set(findings.nothing_found)
    shown = [int(ax.get_gid().split()[1]) for ax in display.plot_samples(leaks).axes]
    assert shown[:2] == [20, start]


def test_added_rows_of_a_table_that_drifted():
    r = np.random.default_rng(0)
    old, new = (pd.DataFrame(X, columns=[*"abc"]) for X in r.normal(size=(2, 300, 3)))
    new.loc[:59, "b"] = np.nan
    model = make_pipeline(make_table_encoder(), PCA(2))
    found = by_kind(EmbeddingDisplay.from_estimator(model, old).add(new).findings())
    assert "drift" in found and sorted(found["column"].rows) == list(range(60))


def test_rows_of_a_few_categories_are_neither_copies_nor_leaks():
    r = np.random.default_rng(0)
    old, new = (
        pd.DataFrame(r.choice([*"abc"], (300, 3))).add_prefix("c") for _ in "12"
    )
    model = make_pipeline(make_table_encoder(), PCA(2))
    findings = DriftDisplay.from_estimator(model, old, new, n_neighbors=None).findings()
    assert {finding.kind for finding in findings} <= DESCRIPTIONS


def test_rows_of_the_same_categories_and_like_numbers_are_no_copies():
    r = np.random.default_rng(0)
    km = r.lognormal(size=1500)
    table = pd.DataFrame({f"c{i}": r.choice([*"abcd"], 1500) for i in range(4)}).assign(
        km=km, weight=r.lognormal(size=1500), price=km + r.normal(size=1500) / 9
    )
    table.iloc[-2:] = table.iloc[:2].to_numpy()
    model = make_pipeline(make_table_encoder(), PCA(2))
    copy_of = EmbeddingDisplay.from_estimator(model, table).to_frame(["copy_of"])
    assert copy_of["copy_of"].dropna().to_dict() == {1498: 0, 1499: 1}


@pytest.mark.parametrize("n_rows", [30, 569])
@pytest.mark.parametrize("as_frame", [False, True])
def test_a_wild_value_is_told_as_it_was_given_though_scaling_hides_it(n_rows, as_frame):
    X = load_breast_cancer(as_frame=True).data[:n_rows].copy()
    X.loc[4, "mean area"] = 200_000
    model = make_pipeline(StandardScaler(), PCA(2))
    findings = EmbeddingDisplay.from_estimator(
        model, X if as_frame else X.to_numpy()
    ).findings()
    name = "mean area" if as_frame else "x3"
    assert any(f"`{name}`, which is 200000." in f.text for f in findings)


def test_texts_alone_few_rows_and_unknown_words():
    texts = [f"{word} number{i}" for i, word in enumerate(["oak", "sea"] * 30)]
    points = np.random.default_rng(0).random((62, 2))
    (finding,) = EmbeddingDisplay(points, texts=texts + texts[:2]).findings()
    assert finding.values["n_copies"] == 2
    assert EmbeddingDisplay(points[:3], X=points[:3]).findings().checked == ("copies",)
    model = make_pipeline(TfidfVectorizer(), TruncatedSVD(2, random_state=0))
    display = EmbeddingDisplay.from_estimator(model, texts[:40], n_neighbors=None)
    added = display.add([*texts[39:], "ornithology"])
    assert by_kind(added.findings())["leaks"].rows.tolist() == [0]
