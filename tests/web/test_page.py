"""The saved page, in a real browser where there is one."""

import csv

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import BoundaryNorm, LogNorm
from matplotlib.transforms import Bbox
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from skembedviz import EmbeddingDisplay
from tests.browser import browser, has_browser
from tests.helpers import assert_apart_and_inside, drawn, rows_of

pytestmark = pytest.mark.integration
TEXTS = [
    "</script>",
    "<img src=x onerror=console.error(1)>",
    '=1+1, "$y" $&',
    "$$a$$ 猫 &amp;",
]
GRID = np.indices((4, 3)).reshape(2, -1).T.astype(float)
X = np.column_stack([GRID, np.random.default_rng(0).normal(size=12)])
BOXES = "return arguments[0].map((e) => e.getBoundingClientRect().toJSON())"


@pytest.fixture(scope="module")
def page():
    if not has_browser():
        pytest.skip("needs chromium and chromedriver on the PATH")
    with browser() as opened:
        yield opened


@pytest.fixture
def visit(page, tmp_path):
    def open_page(display, points=None, phone=False, dark=False, **params):
        display.save_html(tmp_path / "map.html", **params)
        points = display.embedding if points is None else points
        page.open(tmp_path / "map.html", points, phone=phone, dark=dark)

    yield open_page
    page.assert_quiet()


def color_by(page, name):
    page.find("#color")[0].send_keys(name)
    page.settle()


def shows(page, row, color):
    return np.allclose(
        page.color(page.place(row)), 0.15 + 0.85 * np.array(color[:3]), atol=0.03
    )


def test_a_row_on_hover_and_on_its_card_as_typed(page, visit):
    display = EmbeddingDisplay.from_embedding(
        GRID,
        X=X,
        texts=TEXTS * 3,
        color_by=X[:, 2],
        name=TEXTS[0],
        n_neighbors=4,
        n_regions=1,
    )
    hover_text = pd.Series(TEXTS[::-1] * 3, index=range(12, 0, -1))
    visit(display, hover_text=hover_text, links=[None, 'https://example.org/?"<'] * 6)
    assert page.driver.title == TEXTS[0] == page.texts("h1")[0]
    for row in (0, 1, 2, 11):
        page.mouse("mouseMoved", page.place(row))
        assert page.texts("#tooltip .text, #tooltip b") == [
            TEXTS[row % 4],
            TEXTS[3 - row % 4],
            f"row {row}",
        ]
    page.drag(page.place(11))
    nearest = np.argsort(cdist(X, X)[11])[1:11]
    assert page.texts("#card .neighbor .quiet") == [f"row {row}" for row in nearest]
    assert page.find("#spokes")[0].get_attribute("d").count("L") == 10
    assert (
        page.find("#card a")[0]
        .get_attribute("href")
        .startswith("https://example.org/?")
    )
    page.click("#card .neighbor")
    assert page.texts("#card h2")[0] == f"row {nearest[0]}"


def test_hover_shows_the_dot_that_is_on_top(page, visit):
    Z, values = GRID.repeat(5, axis=0), np.random.default_rng(0).permutation(60) + 0.5
    display = EmbeddingDisplay.from_embedding(Z, color_by=values, order="high")
    visit(display)
    for first in (0, 25, 55):
        page.mouse("mouseMoved", page.place(first))
        assert page.texts("#tooltip b") == [
            f"row {first + values[first : first + 5].argmax()}"
        ]


def test_the_key_follows_the_colors_and_reset_restores_all(page, visit):
    display = EmbeddingDisplay.from_embedding(
        GRID, [None] * 4 + TEXTS * 2, X=X, data={"age": X[:, 2]}, n_neighbors=4
    )
    visit(display)
    start = page.place(0)
    assert page.texts("#key .label") == [*sorted(TEXTS), "missing (4)"] and shows(
        page, 0, [0.62] * 3
    )
    page.find("#key .swatch")[-1].click()
    page.settle()
    assert shows(page, 0, (1, 1, 1))
    color_by(page, "recall")
    scale = display.plot(color_by="recall").colorbar_.mappable
    assert shows(page, 2, scale.to_rgba(display.report.sample_recall[2]))
    assert page.texts("#key h2") == ["recall"] and not page.find("#key .entry")
    assert "chance" in page.texts("#key .ticks span")
    assert "age" in page.texts("#color")[0]
    page.mouse("mouseWheel", page.place(4), deltaX=0, deltaY=-200)
    page.until(lambda: page.place(0)[0] < start[0] - 10)
    page.click("#reset")
    assert_allclose(page.place(0), start)
    assert page.texts("#key h2") == ["label"] and shows(page, 0, [0.62] * 3)


@pytest.mark.parametrize(
    ("y", "norm"),
    [
        (None, None),
        (np.linspace(0, 1, 12), BoundaryNorm([0, 0.1, 0.5, 1], 256)),
        (np.geomspace(0.5, 900, 12), LogNorm()),
        (pd.date_range("2020", periods=12), None),
    ],
)
def test_other_targets_have_the_colors_of_the_figure(page, visit, y, norm):
    style = {"norm": norm} if norm else {}
    display = drawn(EmbeddingDisplay.from_embedding(GRID, y, scatter_kwargs=style))
    visit(display)
    assert shows(
        page, 4, display.scatter_.get_facecolors()[list(rows_of(display)).index(4)]
    )
    assert len(page.texts("#key .ticks span")) >= (0 if y is None else 3)


def test_the_card_of_an_empty_row_says_why_it_has_no_neighbors(page, visit):
    rows = X * (np.arange(12) != 11)[:, None]
    visit(EmbeddingDisplay.from_embedding(GRID, X=rows, metric="cosine", n_neighbors=3))
    page.drag(page.place(11))
    assert page.texts("#card p.quiet") == ["None: this row is empty."]


def test_search_lasso_names_and_the_download(page, visit, tmp_path):
    index = [f"-id{row}" for row in range(12)]
    data = {
        "@count": np.arange(12) - 5.5,
        "big": 2**60 + np.arange(12),
        "tags": [[1], [2, 3]] * 6,
    }
    display = EmbeddingDisplay(
        GRID, y=["Ärger", "b"] * 6, texts=TEXTS * 3, data=data, index=index
    )
    visit(display)
    found = [page.search(query) for query in ("猫", "äRGER", "id11", "nothing")]
    assert found == ["3 matches", "6 matches", "1 match", "0 matches"]
    page.click("#reset")
    page.click("#names .name", "b")
    assert page.texts("#count") == ["6 rows selected"]
    page.click("#lasso")
    margin = np.array([-20, 20])
    (left, bottom), (right, top) = page.place(0) + margin, page.place(2) - margin
    page.drag((left, bottom), (right, bottom), (right, top), (left, top))
    assert page.texts("#selection .entry") == ["Ärger2", "b1"]
    page.command(
        "Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path)
    )
    page.click("#selection button", "CSV")
    page.until((tmp_path / "selection.csv").exists)
    lines = list(
        csv.DictReader((tmp_path / "selection.csv").read_text("utf-8-sig").splitlines())
    )
    assert [line["index"] for line in lines] == ["'-id0", "'-id1", "'-id2"]
    assert [line["text"] for line in lines] == [*TEXTS[:2], f"'{TEXTS[2]}"]
    assert [lines[1][name] for name in ("'@count", "big", "tags")] == [
        "-4.5",
        str(2**60 + 1),
        "2, 3",
    ]


@pytest.mark.parametrize("form", [np.asarray, list])
def test_each_row_has_its_own_image(page, visit, form):
    Z = np.indices((20, 15)).reshape(2, -1).T.astype(float)
    levels = (np.arange(300) * 7 % 200 + 30).astype(np.uint8)
    visit(
        EmbeddingDisplay(
            Z, images=form(levels[:, None, None, None] * np.ones((6, 5, 3), np.uint8))
        )
    )
    for row in (17, 299):
        page.search(str(row))
        page.click("#selection .grid button")
        (box,) = page.run(BOXES, page.find("#card .image"))
        assert_allclose(
            page.color(np.array([box["x"], box["y"]]) + 58),
            levels[row] / 255,
            atol=0.01,
        )
    assert "without its input" in page.texts("#card .quiet")[0]


@pytest.mark.parametrize("phone", [False, True])
def test_names_and_thumbnails_keep_apart_and_zooming_brings_more(
    page, visit, digits, digit_map, phone
):
    display = EmbeddingDisplay.from_embedding(
        digit_map, digits.target, X=digits.data, images=digits.images
    )
    visit(display, phone=phone, dark=phone)
    assert page.run("return document.documentElement.scrollWidth") == (
        390 if phone else 1280
    )
    assert (page.color(np.array([3, 3])).max() < 0.2) == phone
    assert sorted(page.texts("#names .name")) == list("0123456")
    before, spot = page.place(0), page.place(0)
    for _ in range(2):
        boxes = page.run(BOXES, page.find("#map, #names .name, #thumbnails .image"))
        outer, *inner = (
            Bbox.from_bounds(b["x"], b["y"], b["width"], b["height"]) for b in boxes
        )
        assert len(page.find("#thumbnails .image")) >= 3
        assert_apart_and_inside(inner, outer)
        width = np.ptp([page.place(0), page.place(1)], axis=0).sum()
        if phone:
            page.touch(
                *(spot + np.outer([1, -1], [0, gap]) for gap in range(25, 70, 5))
            )
        else:
            page.mouse("mouseWheel", spot, deltaX=0, deltaY=-300)
        page.until(
            lambda width=width: (
                np.ptp([page.place(0), page.place(1)], axis=0).sum() > 1.3 * width
            )
        )
        page.settle()
    page.click("#reset")
    assert_allclose(page.place(0), before)


def test_tap_pan_and_lasso_by_touch(page, visit):
    visit(EmbeddingDisplay(GRID), phone=True)
    page.drag(page.place(4) + 6, touch=True)
    assert page.texts("#card h2")[0] == "row 4"
    start = page.place(4)
    page.drag(*(np.add(start, [step, 30]) for step in range(0, 61, 10)), touch=True)
    assert page.place(4)[0] > start[0] + 30
    page.click("#lasso")
    corners = 30 * np.exp(0.5j * np.arange(13)).view(float).reshape(-1, 2)
    middle = page.place(4)
    page.drag(*(middle + corners), touch=True)
    assert_allclose(page.place(4), middle)
    assert page.texts("#count") == ["1 row selected"]


@pytest.mark.parametrize("saved", ["map", "added"])
def test_added_rows_are_shown_over_their_map(page, visit, G, saved):
    display = EmbeddingDisplay.from_estimator(PCA(2), G, G[:, 0] > 0)
    new = display.estimator_.inverse_transform([[9.0, 0], [0, 9]])
    added = display.add(new, ["new", True])
    points = np.vstack([display.embedding, added.embedding])
    visit(display if saved == "map" else added, points)
    assert page.texts("#key .entry")[2:] == [
        "new1",
        "added rows2",
        "unlike any fitted row2",
    ]
    assert_allclose(page.color(page.place(301)), display.colors_[True][:3], atol=0.02)
    page.drag(page.place(300))
    assert page.texts("#card h2")[0] == "added row 0"
    assert page.texts("#card .neighbor .quiet")[0] == f"row {cdist(new, G)[0].argmin()}"
