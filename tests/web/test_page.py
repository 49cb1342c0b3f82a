"""What the page shows, and moving about in it, in real browsers."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import BoundaryNorm, LogNorm
from matplotlib.transforms import Bbox
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer

from skembedviz import EmbeddingDisplay
from tests.helpers import assert_apart_and_inside, drawn, rows_of, topic_map
from tests.web.rows import GRID, TEXTS, X, listed, shop

pytestmark = pytest.mark.integration
ENTER, ESCAPE, RIGHT, DOWN = "\ue007", "\ue00c", "\ue014", "\ue015"
TAB = "\ue004"


def shows(page, row, color):
    (seen,) = page.colors(page.places([row]))
    return np.allclose(seen, 0.15 + 0.85 * np.array(color[:3]), atol=0.03)


def span(page):
    return np.ptp(page.places([0, 1]), axis=0).sum()


def bboxes(page, selector):
    return [Bbox.from_extents(*box) for box in page.boxes(selector)]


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
        page.point(page.place(row))
        assert page.texts("#tooltip .text") == [TEXTS[row % 4], TEXTS[3 - row % 4]]
        assert page.texts("#tooltip b") == [f"row {row}"]
    page.drag(page.place(11))
    assert not page.find("#tooltip")
    nearest = np.argsort(cdist(X, X)[11])[1:11]
    assert page.texts("#card .neighbor .quiet") == [f"row {row}" for row in nearest]
    assert page.find("#spokes")[0].get_attribute("d").count("L") == 10
    link = page.find("#card a")[0].get_attribute("href")
    assert link.startswith("https://example.org/?")
    page.click("#card .neighbor")
    assert page.texts("#card h2")[0] == f"row {nearest[0]}"


def test_hover_shows_the_dot_that_is_on_top(page, visit):
    Z, values = GRID.repeat(5, axis=0), np.random.default_rng(0).permutation(60) + 0.5
    visit(EmbeddingDisplay.from_embedding(Z, color_by=values, order="high"))
    for first in (0, 25, 55):
        page.point(page.place(first))
        on_top = first + values[first : first + 5].argmax()
        assert page.texts("#tooltip b") == [f"row {on_top}"]


def test_the_key_follows_the_colors_and_reset_restores_all(page, visit):
    display = EmbeddingDisplay.from_embedding(
        GRID, [None] * 4 + TEXTS * 2, X=X, data={"age": X[:, 2]}, n_neighbors=4
    )
    visit(display)
    start = page.place(0)
    assert page.texts("#key .label") == [*sorted(TEXTS), "missing"]
    page.choose("naming", "none")
    page.choose("color", "recall")
    scale = display.plot(color_by="recall").colorbar_.mappable
    assert shows(page, 2, scale.to_rgba(display.report.sample_recall[2]))
    assert page.texts("#key h2") == ["recall"] and not page.find("#key .entry")
    assert "chance" in page.texts("#key .ticks span")
    page.wheel(page.place(4), -200)
    page.until(lambda: page.place(0)[0] < start[0] - 10)
    page.click("#reset")
    assert_allclose(page.place(0), start)
    assert page.texts("#key h2") == ["label"]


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
    colors = display.scatter_.get_facecolors()
    assert shows(page, 4, colors[list(rows_of(display)).index(4)])
    ticks = bboxes(page, "#key .ticks span")
    assert len(ticks) >= (0 if y is None else 2)
    assert_apart_and_inside(ticks, *bboxes(page, "#key"))


def test_a_skewed_column_has_many_colors(page, visit):
    Z = shop()[0].embedding
    likes = np.random.default_rng(0).lognormal(0, 3, len(Z))
    visit(EmbeddingDisplay(Z, data={"likes": likes}))
    page.choose("color", "likes")
    green = page.colors(page.places())[:, 1]
    assert np.subtract(*np.percentile(green, [75, 25])) > 0.2
    assert "by rank" in page.texts("#key .quiet")[0]


def test_dark_colors_stand_out_from_the_ground(page, visit):
    display = EmbeddingDisplay.from_embedding(
        GRID, ["a", "b"] * 6, colors={"a": "black", "b": "navy"}
    )
    visit(display, dark=True)
    page.choose("naming", "none")
    assert page.colors(np.array([[3, 3]])).max() < 0.2
    assert page.colors(page.places()).max(axis=1).min() > 0.35


def test_the_page_explains_every_part_of_the_caption(page, visit, G):
    texts = [f"word{row % 7}" for row in range(len(G))]
    visit(EmbeddingDisplay.from_estimator(PCA(2), G, texts=texts))
    terms = page.texts("#explanations b")
    assert terms == ["300 texts", "Names", *page.texts("#caption")[0].split(" · ")]
    for term, whole in zip(terms, page.texts("#explanations p"), strict=True):
        assert len(whole) > len(term) + 20
    assert page.boxes("#explanations p")[1, 3] < page.boxes("#detail")[0, 3]


def test_the_card_of_an_empty_row_says_why_it_has_no_neighbors(page, visit):
    rows = X * (np.arange(12) != 11)[:, None]
    visit(EmbeddingDisplay.from_embedding(GRID, X=rows, metric="cosine", n_neighbors=3))
    page.drag(page.place(11))
    assert page.texts("#card p.quiet") == [
        "Nothing is near: this row is empty, or has nothing in common with any other."
    ]


@pytest.mark.parametrize("form", [np.asarray, list])
def test_each_row_has_its_own_image(page, visit, form):
    Z = np.indices((20, 15)).reshape(2, -1).T.astype(float)
    levels = (np.arange(300) * 7 % 200 + 30).astype(np.uint8)
    images = levels[:, None, None, None] * np.ones((6, 5, 3), np.uint8)
    visit(EmbeddingDisplay(Z, images=form(images)))
    for row in (17, 299):
        page.type("#search", str(row))
        page.click(".pictures button")
        middle = page.boxes("#card .image")[:, :2] + 58
        assert_allclose(page.colors(middle), levels[row] / 255, atol=0.01)
    assert "without its input" in page.texts("#card .quiet")[0]


@pytest.mark.parametrize("phone", [False, True])
def test_names_and_thumbnails_keep_apart_and_block_no_gesture(
    page, visit, digits, digit_map, phone
):
    display = EmbeddingDisplay.from_embedding(
        digit_map, digits.target, X=digits.data, images=digits.images
    )
    visit(display, phone=phone)
    assert page.run("return document.documentElement.scrollWidth <= innerWidth")
    assert sorted(page.texts("#names .name")) == list("0123456")
    places = page.places()
    covered = sum(box.count_contains(places) for box in bboxes(page, ".name"))
    assert covered < 0.15 * len(places)
    for least in (7, 1):  # the zoom may end at the edge of an island
        assert len(page.find("#thumbnails .image")) >= least
        over = bboxes(page, "#names .name, #thumbnails .image")
        assert_apart_and_inside(over, *bboxes(page, "#map"))
        before, name = span(page), over[-1].get_points().mean(axis=0)
        if phone:
            page.touch(
                *(
                    [np.add(name, [0, side * gap]) for gap in (4, 15, 25)]
                    for side in (1, -1)
                )
            )
        else:
            page.wheel(name, -300)
        page.until(lambda least=1.2 * before: span(page) > least)
        page.settle()
        page.click("#whole")
        page.click("#zoom-in")


def test_topics_stay_under_other_colors_and_zoom_has_limits(page, visit, G):
    texts = np.where(G[:, 0] > 0, "oak tree", "river bank").tolist()
    display = EmbeddingDisplay.from_embedding(
        G[:, :2], X=G[:, :2], texts=texts, n_regions=2
    )
    visit(display)
    names = page.texts(".name")
    page.choose("color", "recall")
    assert len(names) == 2 and page.texts(".name") == names
    whole = span(page)
    page.find("#surface")[0].send_keys("-" * 9)
    page.settle()
    assert span(page) == pytest.approx(whole / 2)
    page.press("+" * 30)
    assert span(page) == pytest.approx(4096 * whole, rel=1e-3)


def test_the_keyboard_pans_zooms_opens_and_cancels(page, visit):
    visit(shop()[0])
    start = page.place(0)
    page.drag(start - 14)  # on no dot; the map now has the focus
    page.press(RIGHT)
    assert_allclose(page.place(0), start - np.array([60, 0]), atol=0.01)
    page.press("+" + ENTER)
    assert page.find("#card")
    page.press(ESCAPE + "0")
    assert not page.find("#card")
    assert_allclose(page.place(0), start)
    page.press("/oak")
    first, second = listed(page)[:2]
    page.click("#list .open", str(first))
    page.press(DOWN + ENTER)
    assert page.texts("#card h2")[0] == f"row {second}"
    page.press(ESCAPE * 2)
    assert not page.find("#card") and page.texts(".chip") == ["search: oak"]
    page.choose("color", "source")
    page.click("#key .label", "web")
    assert page.run("return document.activeElement.textContent") == "web"


def test_tap_pan_and_lasso_by_touch(page, visit):
    visit(EmbeddingDisplay(GRID), phone=True)
    page.touch([page.place(4) + 6])
    assert page.texts("#card h2")[0] == "row 4"
    start = page.place(4)
    page.touch([np.add(start, [step, 30]) for step in range(0, 61, 10)])
    assert page.place(4)[0] > start[0] + 30
    page.click("#lasso")
    corners = 30 * np.exp(0.5j * np.arange(13)).view(float).reshape(-1, 2)
    middle = page.place(4)
    page.touch(middle + corners)
    assert_allclose(page.place(4), middle)
    assert listed(page) == [4]
    assert page.boxes("#list .open")[0, 3] < page.run("return innerHeight")


@pytest.mark.parametrize("saved", ["map", "added"])
def test_added_rows_are_shown_over_their_map(page, visit, G, saved):
    display = EmbeddingDisplay.from_estimator(PCA(2), G, G[:, 0] > 0)
    new = display.estimator_.inverse_transform([[9.0, 0], [0, 9]])
    added = display.add(new, ["new", True])
    points = np.vstack([display.embedding, added.embedding])
    visit(display if saved == "map" else added, points)
    assert page.texts("#key .entry")[:2] == ["added rows2", "unlike any fitted row2"]
    assert page.texts("#key .entry")[-1] == "new1"
    page.choose("naming", "none")
    (color,) = page.colors(page.places([301]))
    assert_allclose(color, display.colors_[True][:3], atol=0.02)
    page.drag(page.place(300))
    assert page.texts("#card h2")[0] == "added row 0"
    assert page.texts("#card .neighbor .quiet")[0] == f"row {cdist(new, G)[0].argmin()}"


def test_zooming_in_brings_finer_topics_to_the_key_the_table_and_the_csv(page, visit):
    display = topic_map(region_names={1: "<b>Mine</b>"})
    visit(display)
    assert sorted(page.texts(".name")) == sorted(display.describe()["name"])
    page.wheel(page.place(0), -400)
    page.until(lambda: "kind0" in " ".join(page.texts(".name")))
    page.settle()
    names = page.texts(".name")
    assert set(names) <= set(page.texts("#key .label"))
    place = next(i for i, name in enumerate(names) if "kind0" in name)
    page.drag(page.boxes(".name")[place].reshape(2, 2).mean(axis=0))
    title = page.texts(".chip")[0].partition(":")[0]
    assert {line[title] for line in page.download()} == {names[place]}
    assert names[place] in page.texts("#list td")


def test_a_map_without_labels_starts_with_regions_whose_names_select(page, visit, G):
    display = EmbeddingDisplay.from_embedding(G[:, :2], X=G, n_regions=4)
    visit(display)
    assert page.texts("#key h2") == ["region"]
    sizes = display.describe("region").set_index("name")["size"]
    for name, box in zip(page.texts(".name"), page.boxes(".name"), strict=True):
        page.drag(box.reshape(2, 2).mean(axis=0))
        assert page.count() == sizes.pop(name)
        page.click(".chip")
    assert len(sizes) < 3


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_a_text_that_shares_no_word_has_nothing_near(page, visit, metric):
    display, table = shop()
    texts = [*table["text"][:-1], "zebra xylophone quokka"]
    X = TfidfVectorizer().fit_transform(texts)
    Z = display.embedding
    visit(EmbeddingDisplay.from_embedding(Z, X=X, texts=texts, metric=metric))
    page.type("#search", "zebra")
    page.click("#list .open")
    assert not page.find("#card .neighbor")
    assert page.texts("#card p.quiet")[0].startswith("Nothing is near")


def test_the_table_is_a_few_keys_away_and_has_the_users_columns_first(page, visit):
    display, _ = shop()
    display.y = [f"class {row % 77}" for row in range(240)]
    visit(display)
    assert " ".join(page.texts("#list th")[:6]) == "index text label source price day"
    page.press(TAB + ENTER + DOWN + ENTER)
    assert page.texts("#card h2")[0] == "row 1"
    page.run("document.getElementById('opening').focus()")
    page.press(TAB * 6)
    assert page.run("return document.activeElement.closest('tbody') !== null")
    page.click("#key .label", "and 17 more")
    assert sorted(page.texts("#key .label")) == sorted(set(display.y))


def test_each_filter_can_be_read_on_a_phone(page, visit):
    visit(shop()[0], phone=True)
    page.type("#search", "oak elm")
    for column in ("price", "day"):
        page.choose("opening", column)
        page.type("#key .to", "2025" + ENTER)
    chips = bboxes(page, ".chip")
    assert len(chips) == 3
    assert_apart_and_inside(chips, *bboxes(page, "#chips"))
    is_whole = "return arguments[0].scrollWidth <= arguments[0].clientWidth"
    assert all(page.run(is_whole, chip) for chip in page.find(".chip"))


def test_added_rows_have_the_columns_of_their_map(page, visit, digits):
    X, y = digits.data, digits.target
    display = EmbeddingDisplay.from_estimator(PCA(2), X[:400], y[:400])
    added = display.add(X[400:], y[400:])
    points = np.vstack([display.embedding, added.embedding])
    visit(display, points)
    lines = pd.DataFrame(page.download()[400:])
    frame = added.to_frame(["label_agreement", "suggested_y"])
    agreement = lines["label agreement"].astype(float)
    assert_allclose(agreement, frame["label_agreement"], atol=1e-6)
    assert lines["suggested label"].astype(int).tolist() == list(frame["suggested_y"])
    assert np.mean(frame["suggested_y"] == y[400:]) > 0.9 and all(lines["cluster"])
