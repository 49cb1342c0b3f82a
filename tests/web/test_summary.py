"""The findings on a page, and what it says of a selection, in real browsers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA

from skembedviz import DriftDisplay, EmbeddingDisplay
from tests.web.rows import lasso, listed, shop

pytestmark = pytest.mark.integration
ENTER, DOWN = "\ue007", "\ue015"


def faulty_map():
    centers = np.array([[0, 0], [1.5, 0], [20, 0], [0, 20]]) @ np.eye(2, 5)
    X, y = make_blobs(400, centers=centers, random_state=0)
    y[np.flatnonzero(y == 2)[:8]] = 3
    X[5, 4] = 90
    data = {"site": np.where(X[:, 1] > 10, "north", "south")}
    return EmbeddingDisplay.from_estimator(PCA(2), X, y, data=data)


def choose(page, kind):
    page.click(".finding b", kind)


@pytest.mark.parametrize("phone", [False, True])
def test_a_finding_selects_its_rows_in_the_colors_that_show_it(page, visit, phone):
    display = faulty_map()
    visit(display, phone=phone)
    findings = display.findings()
    assert page.texts(".finding") == [f"{f.kind} {f.text}" for f in findings]
    first = {finding.kind: finding for finding in findings[::-1]}
    colors = {"labels": "label quality", "outliers": "novelty", "column": "site"}
    for kind, color in colors.items():
        choose(page, kind)
        rows = [int(line["index"]) for line in page.download()]
        assert rows == first[kind].rows.tolist()
        assert page.run("return color.selectedOptions[0].text") == color
    choose(page, "confusion")
    rows = [int(line["index"]) for line in page.download()]
    assert rows[:10] == first["confusion"].rows[:10].tolist()
    assert sorted(rows) == np.flatnonzero(display.y < 2).tolist()
    choose(page, "confusion")
    assert page.texts("#count") == ["400 rows"]


def test_findings_by_keyboard_and_as_given(page, visit):
    display = faulty_map()
    findings = display.findings(np.where(display.y == 3, 0, display.y))
    visit(display, findings=findings)
    assert page.texts(".finding b")[0] == "errors"
    page.run("document.querySelector('.finding').focus()")
    page.press(DOWN + ENTER)
    assert listed(page) == findings[1].rows[:100].tolist()
    visit(display, findings=None)
    assert not page.find("#findings")


def test_the_findings_of_two_sets(page, tmp_path, G):
    new = np.vstack([G[150:250], G[250:] + 30])
    drift = DriftDisplay.from_estimator(PCA(2), G[:150], new)
    fitted = EmbeddingDisplay.from_estimator(PCA(2), G[:150])
    fitted.add(new, name="new")
    for display in (drift, fitted):
        display.save_html(tmp_path / "map.html")
        page.open(tmp_path / "map.html", drift.map.embedding)
        choose(page, "topic")
        expected = [f"new {row}" for row in range(100, 150)]
        assert sorted(page.texts("#list .open")) == expected


def described(display, mask):
    line = display.describe(mask).loc[True]
    separator = "; " if "elsewhere" in line["sets_apart"] else ", "
    return line["sets_apart"].split(separator), list(line["effect_sizes"])


@pytest.mark.parametrize("seed", range(3))
def test_the_words_of_a_selection_are_those_of_describe(page, visit, seed):
    rng = np.random.default_rng(seed)
    pieces = "top up tops oak, not paid the city cities elm 足球比赛 比赛 R ฟุตบอลไทย"
    words = np.array(pieces.split())
    shares = rng.dirichlet(np.ones(len(words)), 2)
    texts = [
        " ".join(rng.choice(words, rng.integers(6), p=shares[int(row < 75)]))
        for row in range(240)
    ]
    display = EmbeddingDisplay(shop()[0].embedding, texts=texts)
    visit(display)
    lasso(page, 0, 89)
    told, names = described(display, np.arange(240) < 90)
    assert page.texts("#summary .words li")[: len(told)] == told
    assert set(page.texts("#summary .words b")) <= set(names)
    assert "Compared: the words, region." in page.texts("#summary p")[-1]


def test_a_wild_value_does_not_make_its_rows_high(page, visit):
    age = np.where(np.arange(240) < 15, 30.0, 40.0)
    age[0] = 9999
    visit(EmbeddingDisplay(shop()[0].embedding, data={"age": age}))
    page.type("#keep", "15")
    assert "No column stands out." in page.texts("#summary p")[-1]


def test_the_columns_of_a_selection_are_those_of_describe(page, visit):
    display, table = shop()
    rng, is_own = np.random.default_rng(0), np.arange(240) < 60
    data = pd.DataFrame(
        {
            "size": 1e9 + rng.normal(size=240) - 3 * is_own,
            "income": np.where(rng.random(240) < 0.1 + 0.6 * is_own, np.nan, 5.5),
            "site": np.where(rng.random(240) < 0.6 * is_own, "north", "south"),
            "customer_id": np.arange(240),
            "noise": rng.normal(size=240),
        }
    )
    display = EmbeddingDisplay(display.embedding, y=table["source"], data=data)
    visit(display)
    lasso(page, 0, 59)
    told, _ = described(display, is_own)
    shown = page.texts("#summary .columns li")
    assert [line.partition("mean")[0] for line in shown] == told
    assert {line.split()[0] for line in told} == {"size", "income", "site=north"}
    name = table["source"][is_own].mode()[0]
    own, rest = ((table["source"][m] == name).mean() for m in (is_own, ~is_own))
    classes = page.texts("#summary .classes li")
    assert classes[0] == f"{name} {own:.0%}, {rest:.0%} elsewhere"
    assert "does not hold the columns that the map" in page.texts("#summary p")[-1]
