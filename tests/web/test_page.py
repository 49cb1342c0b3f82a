"""The saved page, in a real browser where there is one."""

import base64
import io
import json
import os
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from skembedviz import EmbeddingDisplay

TEXTS = [
    "</script>",
    "<img src=x onerror=console.error(1)>",
    "@x @{y} $y $&",
    "$$a$$ 猫 &amp;",
]
GRID = np.indices((4, 3)).reshape(2, -1).T.astype(float)
SCREEN_POSITION = """
const view = Bokeh.index.find_one(Bokeh.documents[0].get_model_by_name("map"))
const box = view.canvas_view.el.getBoundingClientRect()
return [box.left + view.frame.x_scale.compute(arguments[0]),
        box.top + view.frame.y_scale.compute(arguments[1])]"""
FIND = """
const found = []
const visit = (root) => root.querySelectorAll("*").forEach((element) => {
    if (element.matches(arguments[0]) && element.checkVisibility()) found.push(element)
    if (element.shadowRoot) visit(element.shadowRoot)
})
visit(document)
return found"""


@pytest.fixture
def display():
    X = np.column_stack([GRID, np.random.default_rng(0).normal(size=12)])
    images = np.arange(12)[:, None] * np.ones(16) * 20 + 35
    return EmbeddingDisplay.from_embedding(
        GRID, TEXTS * 3, X=X, images=images, name=TEXTS[0], n_neighbors=4
    )


class Page:
    def __init__(self, driver):
        self.driver = driver

    def until(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        return WebDriverWait(self.driver, 60, 0.05).until(lambda _: condition())

    def open(self, path):
        self.driver.get(path.as_uri())
        self.until(
            lambda: self.driver.execute_script(
                "return window.Bokeh?.documents[0]?.is_idle"
            )
        )

    def find(self, selector):
        return self.driver.execute_script(FIND, selector)

    def place(self, point):
        return (
            np.round(self.driver.execute_script(SCREEN_POSITION, *point))
            .astype(int)
            .tolist()
        )

    def color(self, point):
        shot = Image.open(io.BytesIO(self.driver.get_screenshot_as_png())).convert(
            "RGB"
        )
        return np.array(shot.getpixel(self.place(point))) / 255

    def mouse(self, kind, point, **event):
        x, y = self.place(point)
        self.driver.execute_cdp_cmd(
            "Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, **event}
        )

    def tooltip(self):
        return "".join(
            e.get_attribute("textContent") for e in self.find("[style*=pre-wrap]")
        )

    def assert_quiet(self):
        assert [
            m for m in self.driver.get_log("browser") if m["level"] == "SEVERE"
        ] == []
        events = [
            json.loads(m["message"])["message"]
            for m in self.driver.get_log("performance")
        ]
        urls = [
            e["params"]["request"]["url"]
            for e in events
            if e["method"] == "Network.requestWillBeSent"
        ]
        assert any(url.startswith("file:") for url in urls)
        assert [url for url in urls if url.startswith(("http", "ws"))] == []


@pytest.fixture(scope="module")
def page():
    from selenium import webdriver

    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (browser and driver):
        pytest.skip("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    flags = (
        "headless disable-gpu disable-quic no-first-run disable-background-networking"
    )
    flags += " disable-component-update disable-sync window-size=1400,1000"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " no-sandbox"
    for flag in flags.split():
        options.add_argument(f"--{flag}")
    options.set_capability(
        "goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"}
    )
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield Page(chrome)


@pytest.mark.integration
def test_hover_shows_the_right_sample_as_typed(display, page, tmp_path):
    display.save_html(
        tmp_path / "map.html",
        hover_text=pd.Series(TEXTS[::-1] * 3, index=range(12, 0, -1)),
    )
    page.open(tmp_path / "map.html")
    assert page.driver.title == TEXTS[0]
    for row in range(4, 8):
        page.mouse("mouseMoved", GRID[row])
        page.until(lambda row=row: f"row {row}" in page.tooltip())
        assert page.tooltip().splitlines()[:3] == [
            TEXTS[3 - row % 4],
            TEXTS[row % 4],
            f"row {row}",
        ]
        (image,) = page.find("img")
        data = base64.b64decode(image.get_attribute("src").partition(",")[2])
        assert Image.open(io.BytesIO(data)).getpixel((0, 0)) == pytest.approx(
            20 * row + 35, abs=1
        )
    page.assert_quiet()


@pytest.mark.integration
def test_colors_legend_switch_and_zoom(display, page, tmp_path):
    def shows(row, color):
        return np.allclose(
            page.color(GRID[row]), 0.2 + 0.8 * np.array(color[:3]), atol=0.03
        )

    display.save_html(tmp_path / "map.html")
    page.open(tmp_path / "map.html")
    assert all(shows(row, display.colors_[TEXTS[row]]) for row in range(4))

    entries = page.find(".bk-item .bk-label")
    assert [entry.get_attribute("textContent") for entry in entries] == sorted(TEXTS)
    entries[sorted(TEXTS).index(TEXTS[1])].click()
    page.until(lambda: shows(1, (1, 1, 1)))
    assert shows(2, display.colors_[TEXTS[2]])

    page.find("button.bk-btn")[3].click()
    scale = display.plot(color_by="recall").colorbar_.mappable
    page.until(lambda: shows(2, scale.to_rgba(display.report.sample_recall[2])))

    before = page.place(GRID[0])
    page.mouse("mouseWheel", GRID[4], deltaX=0, deltaY=-200)
    page.until(lambda: page.place(GRID[0])[0] < before[0] - 10)
    page.assert_quiet()


@pytest.mark.parametrize(
    "y",
    [None, np.linspace(0, 1, 12), pd.date_range("2020", periods=12), [None, "a"] * 6],
)
@pytest.mark.integration
def test_other_targets_open_cleanly(page, tmp_path, y):
    display = EmbeddingDisplay.from_embedding(GRID, y)
    display.save_html(str(tmp_path / "map.html"))
    page.open(tmp_path / "map.html")
    at = np.flatnonzero((display.scatter_.get_offsets() == GRID[4]).all(axis=1))[0]
    display.figure_.canvas.draw()
    assert_allclose(
        page.color(GRID[4]),
        0.2 + 0.8 * display.scatter_.get_facecolors()[at, :3],
        atol=0.03,
    )
    page.assert_quiet()


def test_a_failed_save_leaves_the_old_file(tmp_path):
    def image(row):
        raise RuntimeError("no such image")

    path = tmp_path / "map.html"
    path.write_text("old")
    with pytest.raises(RuntimeError):
        EmbeddingDisplay(GRID, images=image).save_html(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_refusals(display, tmp_path, monkeypatch):
    path = tmp_path / "map.html"
    with pytest.raises(ValueError, match=r"at most 100,000 rows.*Subsample"):
        EmbeddingDisplay(np.broadcast_to(0.0, (10**9, 2))).save_html(path)
    with pytest.raises(ValueError, match="hover_text has 1 row,"):
        display.save_html(path, hover_text=["a"])
    monkeypatch.setitem(sys.modules, "bokeh.embed", None)
    with pytest.raises(ImportError, match="pip install"):
        display.save_html(path)
    assert not path.exists()
