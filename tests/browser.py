"""A saved page in a real browser, used as a reader would use it."""

import csv
import io
import json
import os
import shutil
import subprocess
import warnings
from contextlib import ExitStack, contextmanager

import numpy as np
from PIL import Image

PROGRAMS = {
    "chromium": ["chromium", "chromedriver"],
    "firefox": ["firefox-esr", "geckodriver"],
    "webkit": ["WebKitWebDriver", "Xvfb"],
}
FLAGS = """headless disable-gpu disable-quic no-first-run disable-background-networking
disable-component-update disable-sync"""
DESKTOP = (1280, 800)
PHONE = (390, 800)
# Where a place on the map is, in the unit of the page's own coordinates.
ON_SCREEN = """
const surface = document.getElementById("surface");
const [left, top, scale] = surface.dataset.frame.split(",").map(Number);
const box = surface.getBoundingClientRect();
return arguments[0].map(([x, y]) => [
  box.left + (x - left) * scale, box.top + (top - y) * scale]);"""
AT_REST = """
const surface = document.getElementById("surface");
const look = () => requestAnimationFrame(
  surface.ariaBusy === "false" ? arguments[0] : look);
requestAnimationFrame(look);"""
VISIBLE = """
const found = [...document.querySelectorAll(arguments[0])];
return found.filter((element) => element.checkVisibility())"""
NOTE_ERRORS = """
window.errors = [];
addEventListener("error", (event) => errors.push(event.message));"""
# The file is read in the page, for each browser saves it in a way of its own.
DOWNLOAD = """
const done = arguments[0];
HTMLAnchorElement.prototype.click = () => {};
const original = URL.createObjectURL;
URL.createObjectURL = (blob) => {
  URL.createObjectURL = original;
  blob.text().then(done);
};
document.getElementById("csv").click();"""


class Page:
    def __init__(self, driver, name):
        self.driver = driver
        self.name = name
        self.run = driver.execute_script

    def until(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        return WebDriverWait(self.driver, 30, 0.02).until(lambda _: condition())

    def set_screen(self, size=DESKTOP, dark=False):
        width, height = size
        if self.name != "chromium":
            assert not dark
            script = "return [outerWidth - innerWidth, outerHeight - innerHeight]"
            across, down = self.run(script)
            self.driver.set_window_size(width + across, height + down)
            return
        command = self.driver.execute_cdp_cmd
        is_phone = size == PHONE
        metrics = {"deviceScaleFactor": 1 + is_phone, "mobile": is_phone}
        command(
            "Emulation.setDeviceMetricsOverride",
            {"width": width, "height": height, **metrics},
        )
        touch = {"enabled": is_phone, "maxTouchPoints": 2}
        command("Emulation.setTouchEmulationEnabled", touch)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        command("Emulation.setEmulatedMedia", {"features": [scheme]})

    def open(self, path, points, *, size=DESKTOP, dark=False):
        """Load the page of a map whose rows are at ``points``."""
        self.set_screen(size, dark)
        self.driver.get(path.as_uri())
        self.enter(points)

    def enter(self, points):
        """Wait for the page that is in the window, or in the current frame."""
        low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
        self.points = (points - (low + high) / 2) / ((high - low).max() or 1)
        self.until(lambda: self.run("return document.body?.dataset.ready"))
        self.run(NOTE_ERRORS)
        self.settle()

    def settle(self):
        """Wait until what the last action changed has been painted."""
        self.driver.execute_async_script(AT_REST)

    def find(self, selector):
        return self.run(VISIBLE, selector)

    def texts(self, selector):
        return self.run(f"{VISIBLE}.map((e) => e.textContent)", selector)

    def boxes(self, selector):
        """Return left, top, right and bottom of each element that is shown."""
        script = f"""{VISIBLE}.map((e) => e.getBoundingClientRect())
            .map((box) => [box.left, box.top, box.right, box.bottom])"""
        return np.reshape(self.run(script, selector), (-1, 4))

    def click(self, selector, text=None):
        position = 0 if text is None else self.texts(selector).index(text)
        element = self.find(selector)[position]
        self.run("arguments[0].scrollIntoView({ block: 'center' })", element)
        element.click()
        self.settle()

    def choose(self, menu, text):
        script = """const menu = document.getElementById(arguments[0]);
            menu.value = [...menu.options].find((o) => o.text === arguments[1]).value;
            menu.dispatchEvent(new Event("change"));"""
        self.run(script, menu, text)
        self.settle()

    def type(self, selector, text):
        """Replace what is in a field."""
        field = self.find(selector)[0]
        self.run("arguments[0].focus(); arguments[0].select()", field)
        self.press(text or "\ue003")  # which is Backspace

    def press(self, keys):
        from selenium.webdriver import ActionChains

        ActionChains(self.driver, duration=0).send_keys(keys).perform()
        self.settle()

    def places(self, rows=slice(None)):
        return np.array(self.run(ON_SCREEN, self.points[rows].tolist()))

    def place(self, row):
        return self.places([row])[0]

    def screenshot(self):
        png = self.driver.get_screenshot_as_png()
        return Image.open(io.BytesIO(png)).convert("RGB")

    def colors(self, places):
        x, y = (places * self.run("return devicePixelRatio")).astype(int).T
        return np.asarray(self.screenshot())[y, x] / 255

    def _act(self, *sources):
        self.driver.execute("actions", {"actions": list(sources)})
        self.settle()

    @staticmethod
    def _pointer(name, kind, places, presses=True):
        moves = [
            {"type": "pointerMove", "x": round(x), "y": round(y), "duration": 0}
            for x, y in np.asarray(places, dtype=float).tolist()
        ]
        if presses:
            moves.insert(1, {"type": "pointerDown", "button": 0})
            moves.append({"type": "pointerUp", "button": 0})
        parameters = {"pointerType": kind}
        return {
            "type": "pointer",
            "id": name,
            "parameters": parameters,
            "actions": moves,
        }

    def point(self, place):
        self._act(self._pointer("mouse", "mouse", [place], presses=False))

    def drag(self, *places):
        """Press the mouse at the first place, move through the others, and let go."""
        self._act(self._pointer("mouse", "mouse", places))

    def touch(self, *fingers):
        """Move each finger through its places, all at once."""
        self._act(*(self._pointer(f"f{i}", "touch", f) for i, f in enumerate(fingers)))

    def wheel(self, place, pixels):
        x, y = np.round(place).astype(int).tolist()
        scroll = {"type": "scroll", "x": x, "y": y, "deltaX": 0, "deltaY": pixels}
        self._act({"type": "wheel", "id": "wheel", "actions": [scroll]})
        # WebKit would count the next turn from where this one ended.
        self.driver.execute("clearActionState")

    def count(self):
        """Return the number of selected rows that the page states."""
        return int(self.texts("#count")[0].split()[0].replace(",", ""))

    def download(self):
        """Return the lines of the CSV, each as a dict."""
        text = self.driver.execute_async_script(DOWNLOAD).removeprefix("\ufeff")
        return list(csv.DictReader(io.StringIO(text, newline="")))

    def assert_quiet(self):
        """Assert that the page has had no error and, in Chromium, made no request."""
        assert self.run("return errors") == []
        if self.name != "chromium":
            return
        log = self.driver.get_log
        assert [line for line in log("browser") if line["level"] == "SEVERE"] == []
        events = [json.loads(line["message"])["message"] for line in log("performance")]
        urls = [
            event["params"]["request"]["url"]
            for event in events
            if event["method"] == "Network.requestWillBeSent"
        ]
        assert any(url.startswith("file:") for url in urls)
        assert [url for url in urls if url.startswith(("http", "ws"))] == []


def missing_programs(name):
    return [program for program in PROGRAMS[name] if not shutil.which(program)]


def _chromium(webdriver, stack):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS.split() + ["no-sandbox"] * is_root:
        options.add_argument(f"--{flag}")
    logs = {"browser": "ALL", "performance": "ALL"}
    options.set_capability("goog:loggingPrefs", logs)
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    return webdriver.Chrome(options, service)


def _firefox(webdriver, stack):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    options.add_argument("--headless")
    options.set_preference("dom.w3c_touch_events.enabled", 1)
    service = webdriver.FirefoxService(shutil.which("geckodriver"))
    return webdriver.Firefox(options, service)


def _webkit(webdriver, stack):
    """It has no headless mode, so it gets a screen of its own."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24"]
    screen = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
    stack.callback(screen.terminate)
    display = {"DISPLAY": f":{int(screen.stdout.readline())}"}
    service = webdriver.WebKitGTKService(
        shutil.which("WebKitWebDriver"), env=os.environ | display
    )
    with warnings.catch_warnings():  # selenium calls what it has itself deprecated
        warnings.filterwarnings("ignore", "setting remote_server_addr")
        return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


@contextmanager
def browser(name="chromium"):
    from selenium import webdriver

    start = {"chromium": _chromium, "firefox": _firefox, "webkit": _webkit}[name]
    with ExitStack() as stack, start(webdriver, stack) as driver:
        yield Page(driver, name)
