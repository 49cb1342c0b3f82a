"""Filters, search, sorting and the CSV, in real browsers."""

import json

import numpy as np
import pytest
from sklearn.decomposition import PCA

from skembedviz import DriftDisplay, EmbeddingComparisonDisplay, EmbeddingDisplay
from tests.web.rows import GRID, TEXTS, lasso, listed, shop

pytestmark = pytest.mark.integration
ENTER = "\ue007"


def assert_selected(page, table, mask):
    """The dots, the count, the key, the table and the CSV are all of these rows."""
    rows = np.flatnonzero(mask).tolist()
    assert 0 < len(rows) == page.count()
    assert listed(page) == rows[:100]
    assert [int(line["index"]) for line in page.download()] == rows
    page.point((5, 5))
    is_lit = page.colors(page.places()).min(axis=1) < 0.8
    assert np.flatnonzero(is_lit).tolist() == rows
    sources = table["source"][mask].tolist()
    counts = [str(sources.count(name)) for name in ("book", "forum", "web")]
    assert page.texts("#key section:last-child .count") == counts


def test_filters_intersect_and_each_can_be_removed(page, visit):
    display, table = shop()
    visit(display)
    page.choose("color", "source")
    page.choose("naming", "none")
    page.click("#key input.swatch")
    masks = [table["source"] != "book"]
    page.type("#search", "oak")
    masks.append(table["text"].str.contains("oak"))
    lasso(page, 0, 179)
    masks.append(table.index < 180)
    page.choose("opening", "price")
    page.type("#key .from", "-0.5" + ENTER)
    masks.append(table["price"] >= -0.5)
    chips = ["source: not book", "search: oak", "lasso", "price: from -0.5"]
    assert page.texts(".chip") == chips

    page.choose("color", "day")
    page.choose("color", "source")
    page.click("#lasso")
    page.drag(page.place(0) - 14, page.place(0) - 13)  # a click that slips
    assert page.texts(".chip") == chips
    for first in range(4):
        assert_selected(page, table, np.all(masks[first:], axis=0))
        page.click(".chip")
    assert page.texts("#count") == ["240 rows"]


def test_a_range_on_the_bar_keeps_the_rows_that_its_chip_states(page, visit):
    display, table = shop()
    visit(display)
    page.choose("color", "price")
    left, top, right, _ = page.boxes(".bar")[0]
    page.drag(*[(left + share * (right - left), top + 9) for share in (0.3, 0.5, 0.7)])
    low, high = map(float, page.texts(".chip")[0].removeprefix("price: ").split(" to "))
    assert listed(page) == table.index[table["price"].between(low, high)].tolist()[:100]
    assert 20 < page.count() == table["price"].between(low, high).sum() < 200


@pytest.mark.parametrize("column", ["price", "day", "source", "text"])
def test_any_column_sorts_with_missing_values_last(page, visit, column):
    display, table = shop()
    visit(display)
    page.choose("sort", column)
    for ascending in (True, False):
        order = table.sort_values(column, ascending=ascending, kind="stable").index
        assert [int(line["index"]) for line in page.download()] == order.tolist()
        page.click("#direction")
    page.click("#direction")
    page.type("#keep", "7")
    assert listed(page) == order[:7].tolist() and page.count() == 7


def test_a_score_lists_its_worst_rows_with_the_suggested_label(page, visit, G):
    y = np.where(G[:, 0] > 0, "right", "left")
    y[G[:, 0].argmax()] = "left"
    display = EmbeddingDisplay.from_estimator(PCA(2), G, y)
    visit(display)
    page.choose("color", "label agreement")
    frame = display.plot(color_by="label_agreement").to_frame()
    worst = frame.sort_values("label_agreement", kind="stable")[:20]
    lines = page.download()[:20]
    assert [int(line["index"]) for line in lines] == worst.index.tolist()
    suggested = worst["suggested_y"].tolist()
    assert [line["suggested label"] for line in lines] == suggested
    page.click("#list .open")
    assert f"suggested label{suggested[0]}" in page.texts("#card tr")


SEARCHES = {
    "cat": [0, 2],
    '"cat"': [0],
    "tree OAK": [3, 4],
    '"oak tree"': [3],
    "cafe": [5],
    "CAFÉ": [5],
    "book": [6],
    "source:book": [0, 2, 4, 6, 8, 10],
    "source:book cat": [0, 2],
    "n:>9": [10, 11],
    "n:1": [1],
    "n:2..4": [2, 3, 4],
    "黑猫": [7],
    "แมว": [8],
    "10:30": [9],
    "c++": [10],
    "(": [],
    "source: book cat": [0, 2],
    "n>9": [10, 11],
    "n >= 10": [10, 11],
    "n: >9": [10, 11],
    "n:2-4": [2, 3, 4],
    "n: 4 to 2": [2, 3, 4],
    "oak, tree?": [3, 4],
    "home town: new york n<2": [0],
    "home_town:new": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11],
    "amount:4898328.79": [0],
    "cafe or book": [5, 6],
    "oak and tree*": [3, 4],
    "cat -cattle": [0],
    "source:book,web n<2": [0, 1],
    "source:book source:web n<2": [0, 1],
    "-source:book n!=1 n<6": [3, 5],
    "amount>4,898,338": [10, 11],
    "note:missing": [11],
    "note:cat": [0, 1, 2],
}


def test_search(page, visit):
    texts = ["a cat.", "locate", "Cattle", "oak tree", "trees: oak", "Cafe\u0301"]
    texts += ["a book", "我的黑猫很好", "ฉันรักแมวมาก", "at 10:30", "in C++", None]
    data = {"source": ["book", "web"] * 6, "n": np.arange(12.0)}
    data["home town"] = ["New York", "Newark"] * 6
    data["amount"] = 4898328.79 + np.arange(12)
    data["note"] = [
        "cat",
        *["the cat sat on the mat and slept there all day"] * 2,
        *["a dog lay on it"] * 8,
        None,
    ]
    visit(EmbeddingDisplay(GRID, texts=texts, data=data))
    assert "4898328.79" in page.texts("#list td")
    found = {}
    for query in SEARCHES:
        page.type("#search", query)
        found[query] = listed(page)
    assert found == SEARCHES
    page.type("#search", "cafe")
    assert page.texts("#list mark") == ["Cafe\u0301"]
    page.type("#search", "book")
    page.click(".hint", "try source:book")
    assert page.count() == 6
    for query, problem in {
        "n:many": "n takes a number",
        "source>3": "source holds no numbers",
        "source:film": "It has book, web.",
        "1<n<3": "Name the column first",
        "size:3": "There is no column “size”",
    }.items():
        page.type("#search", query)
        assert page.count() == 0 and problem in page.texts("#chips .alert")[0]


@pytest.mark.parametrize("target", ["#key .label", "#key input.swatch", "#list .open"])
def test_a_click_that_ends_the_edit_of_a_range_counts(page, visit, target):
    visit(shop()[0])
    page.choose("color", "source")
    page.choose("opening", "day")
    page.type("#key .from", "2024-02")
    page.click(target)
    chips = page.texts(".chip")
    assert chips[0] == "day: from 2024-02"
    assert len(chips) + len(page.find("#card")) == 2


def test_escape_drops_an_edit_and_no_filter(page, visit):
    visit(shop()[0])
    page.type("#search", "oak")
    page.choose("opening", "day")
    page.type("#key .from", "2024-06" + "\ue00c" * 2)
    assert page.find("#key .from")[0].get_property("value") == ""
    page.click("#whole")
    assert page.texts(".chip") == ["search: oak"]


def test_first_n_keeps_the_worst_rows_in_either_order(page, visit, G):
    display = EmbeddingDisplay.from_estimator(PCA(2), G)
    visit(display)
    page.type("#keep", "20")
    page.choose("color", "recall")
    assert (
        listed(page)
        == np.argsort(display.report.sample_recall, kind="stable")[:20].tolist()
    )


def test_the_csv_keeps_text_as_text_and_numbers_as_numbers(page, visit):
    data = {
        "@count": np.arange(12) - 5.5,
        "big": 2**60 + np.arange(12),
        "tags": [[1], [2, 3]] * 6,
    }
    index = [f"-id{row}" for row in range(12)]
    visit(
        EmbeddingDisplay(GRID, y=[-1, 1] * 6, texts=TEXTS * 3, data=data, index=index)
    )
    lasso(page, 0, 2)
    lines = page.download()
    assert [line["text"] for line in lines] == [*TEXTS[:2], f"'{TEXTS[2]}"]
    del lines[0]["region"], lines[0]["copy of"]
    assert lines[0] == {
        "index": "'-id0",
        "text": TEXTS[0],
        "label": "-1",
        "'@count": "-5.5",
        "big": str(2**60),
        "tags": "1",
    }


def test_more_rows_keep_the_place_and_a_card_hides_nothing(page, visit):
    visit(shop()[0])
    before = page.boxes("#key, #rows")
    page.click("#more")
    assert listed(page) == list(range(200))
    assert page.run("return document.getElementById('scroller').scrollTop") > 1000
    page.click("#list .open", "99")
    assert page.texts("#card h2")[0] == "row 99"
    assert (page.boxes("#key, #rows") == before).all()


def test_added_and_novel_rows_are_selected_from_the_key(page, visit, G):
    display = EmbeddingDisplay.from_estimator(PCA(2), G)
    added = display.add(np.vstack([G[:2] + 0.01, G[:1] + 50]))
    visit(display, np.vstack([display.embedding, added.embedding]))
    page.click("#key .label", "added rows")
    assert page.texts("#list .open") == ["added 0", "added 1", "added 2"]
    page.click("#key .label", "unlike any fitted row")
    assert [(line["set"], line["index"]) for line in page.download()] == [
        ("added", "2")
    ]


NOTEBOOK = """<body style="margin: 0"><div id="cell"></div><script type="module">
{front_end}
const values = (window.values = {values});
const model = {{
  get: (name) => values[name],
  set: (name, value) => (values[name] = value),
  save_changes: () => (window.saved = values.selection),
  on: (event, listener) => (window.tellChange = listener),
}};
render({{ model, el: document.getElementById("cell") }});
</script>"""


def test_a_widget_has_the_selection_both_ways(page, tmp_path):
    display, _ = shop()
    widget = display.widget()
    widget.selection = [3, 200]
    state = widget.get_state()
    values = json.dumps({name: state[name] for name in ("_frame", "selection")})
    path = tmp_path / "notebook.html"
    values = values.replace("<", "\\u003c")
    path.write_text(NOTEBOOK.format(front_end=state["_esm"], values=values))
    page.set_screen()
    page.driver.get(path.as_uri())
    n_entries = page.run("return history.length")
    page.driver.switch_to.frame(0)
    page.enter(display.embedding)
    page.until(lambda: listed(page) == [3, 200])
    page.click(".chip")
    lasso(page, 0, 17)
    page.driver.switch_to.default_content()
    page.until(lambda: page.run("return window.saved") == [0, 1, 2, 15, 16, 17])
    page.run("values.selection = [7]; tellChange()")
    page.driver.switch_to.frame(0)
    page.until(lambda: listed(page) == [7])
    assert not page.find("#link")
    page.driver.switch_to.default_content()
    assert page.driver.current_url == path.as_uri()
    assert page.run("return history.length") == n_entries


def test_a_comparison_switches_maps_and_keeps_the_selection(page, tmp_path):
    Z = shop()[0].embedding
    inputs = {"old": Z, "new": np.random.default_rng(0).permutation(Z)}
    display = EmbeddingComparisonDisplay.from_inputs(PCA(2), inputs, align=False)
    first, second = (panel.embedding for panel in display.displays_.values())
    display.save_html(tmp_path / "map.html")
    page.open(tmp_path / "map.html", first)
    page.choose("naming", "none")
    lasso(page, 0, 17)
    rows = listed(page)
    page.choose("which", "new")
    page.enter(second)
    assert listed(page) == rows and "as in the first" in page.texts("#caption")[0]
    assert np.flatnonzero(page.colors(page.places()).min(axis=1) < 0.8).tolist() == rows
    lines = page.download()
    assert list(lines[0]) == ["index", "region", "shared_new"]
    expected = display.to_frame()["shared_new"][rows].tolist()
    assert [float(line["shared_new"]) for line in lines] == pytest.approx(expected)


def test_the_page_of_a_drift_selects_what_is_new_and_explains_it(page, tmp_path, G):
    display = DriftDisplay.from_estimator(
        PCA(2), G[:150], np.vstack([G[150:250], G[250:] + 30])
    )
    display.save_html(tmp_path / "map.html")
    page.open(tmp_path / "map.html", display.map.embedding)
    page.click("#key .label", "appeared")
    assert page.texts("#list .open") == [f"new {row}" for row in range(100, 150)]
    page.click("#list .open", "new 149")
    assert page.texts("#card h2")[0] == "new row 149"
    assert page.download()[-1]["index"] == "149"
    page.click("#card .close")
    terms, wholes = page.texts("#explanations b"), page.texts("#explanations p")
    assert all(
        len(whole) > len(term) + 20 for term, whole in zip(terms, wholes, strict=True)
    )
