"""A saved page in headless Chromium, used as a reader would use it."""

import io
import json
import os
import shutil
from contextlib import contextmanager

import numpy as np
from PIL import Image

FLAGS = """headless disable-gpu disable-quic no-first-run disable-background-networking
disable-component-update disable-sync"""
# Where a place on the map is, in the unit of the page's own coordinates.
ON_SCREEN = """
const { x_range, y_range } = Bokeh.documents[0].roots()[0];
const box = document.getElementById("map").getBoundingClientRect();
const scale = box.width / (x_range.end - x_range.start);
return [box.left + (arguments[0] - x_range.start) * scale,
        box.top + (y_range.end - arguments[1]) * scale];"""
THREE_FRAMES = """
const next = requestAnimationFrame;
next(() => next(() => next(arguments[0])));"""
VISIBLE = """
const found = [...document.querySelectorAll(arguments[0])];
return found.filter((element) => element.checkVisibility());"""


class Page:
    def __init__(self, driver):
        self.driver, self.run = driver, driver.execute_script

    def command(self, name, **arguments):
        return self.driver.execute_cdp_cmd(name, arguments)

    def until(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        return WebDriverWait(self.driver, 30, 0.02).until(lambda _: condition())

    def open(self, path, points, *, phone=False, dark=False):
        """Load the page of a map whose rows are at ``points``."""
        width, height = (390, 800) if phone else (1280, 800)
        self.command(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1 + phone,
            mobile=phone,
        )
        self.command(
            "Emulation.setTouchEmulationEnabled", enabled=phone, maxTouchPoints=2
        )
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.command("Emulation.setEmulatedMedia", features=[scheme])
        low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
        self.points = (points - (low + high) / 2) / ((high - low).max() or 1)
        self.driver.get(path.as_uri())
        self.until(lambda: self.run("return document.body.dataset.ready"))
        self.settle()

    def settle(self):
        """Wait until what the last action changed has been painted."""
        self.until(lambda: not self.find("#map.moving"))
        self.driver.execute_async_script(THREE_FRAMES)

    def find(self, selector):
        return self.run(
            VISIBLE,
            selector,
        )

    def texts(self, selector):
        return self.run(
            "return arguments[0].map((e) => e.textContent)", self.find(selector)
        )

    def click(self, selector, text=None):
        position = 0 if text is None else self.texts(selector).index(text)
        self.find(selector)[position].click()
        self.settle()

    def place(self, row):
        return np.array(self.run(ON_SCREEN, *map(float, self.points[row])))

    def screenshot(self):
        return Image.open(io.BytesIO(self.driver.get_screenshot_as_png())).convert(
            "RGB"
        )

    def color(self, xy):
        x, y = (xy * self.run("return devicePixelRatio")).astype(int).tolist()
        return np.array(self.screenshot().getpixel((x, y))) / 255

    def mouse(self, kind, xy, **event):
        self.command(
            "Input.dispatchMouseEvent",
            type=kind,
            x=float(xy[0]),
            y=float(xy[1]),
            **event,
        )

    def drag(self, *places, touch=False):
        """Press at the first place, move through the others, and let go."""
        if touch:
            self.touch(*([place] for place in places))
            return
        self.mouse("mousePressed", places[0], button="left", clickCount=1)
        for place in places[1:]:
            self.mouse("mouseMoved", place, button="left", buttons=1)
        self.mouse("mouseReleased", places[-1], button="left", clickCount=1)
        self.settle()

    def touch(self, *steps):
        """Move fingers through ``steps``, each with a place for every finger."""
        for i, fingers in enumerate(steps):
            points = [
                {"x": float(x), "y": float(y), "id": j}
                for j, (x, y) in enumerate(fingers)
            ]
            self.command(
                "Input.dispatchTouchEvent",
                type="touchMove" if i else "touchStart",
                touchPoints=points,
            )
        self.command("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.settle()

    def search(self, query):
        self.click("#reset")
        self.find("#search")[0].send_keys(query)
        self.settle()
        return self.texts("#count")[0]

    def assert_quiet(self):
        """Assert that the page has had no error and made no request."""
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


def has_browser():
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


@contextmanager
def browser():
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS.split() + ["no-sandbox"] * is_root:
        options.add_argument(f"--{flag}")
    options.set_capability(
        "goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"}
    )
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as chrome:
        yield Page(chrome)
