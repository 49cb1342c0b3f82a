"""Saving a page, and using it in Chromium."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from skembedviz import EmbeddingDisplay
from tests.browser import browser

from .displays import blobs
from .harness import case, measure, target

# Returns the milliseconds until the frame after an action has been painted.
TIMED = """const [value, done] = arguments, start = performance.now();
const byId = (id) => document.getElementById(id);
{};
requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));"""
SEARCH = TIMED.format("""byId("search").value = value;
    byId("search").dispatchEvent(new Event("input"))""")
HIDE = TIMED.format('document.querySelectorAll("input.swatch")[value].click()')
SORT = TIMED.format("""byId("sort").selectedIndex = byId("sort").length - value;
    byId("sort").dispatchEvent(new Event("change"))""")
# Returns the frames per second while the wheel turns.
ZOOM = """const done = arguments[0], start = performance.now();
const surface = document.getElementById("surface");
const { x, y, width, height } = surface.getBoundingClientRect();
const turn = { deltaY: -10, clientX: x + width / 2, clientY: y + height / 2 };
const step = (n) => {
  if (n === 40) return done((1000 * n) / (performance.now() - start));
  surface.dispatchEvent(new WheelEvent("wheel", turn));
  requestAnimationFrame(() => step(n + 1));
};
step(0);"""


def slowest(page, script, values):
    seconds = []
    for value in values:
        seconds.append(page.driver.execute_async_script(script, value) / 1000)
        page.click("#reset")
    return max(seconds)


@case
def pages(data):
    X, (Z, y) = data.pca50(), blobs(10**6)
    texts = (data.glosses() * 2)[:100_000]
    show = partial(EmbeddingDisplay.from_embedding, n_jobs=-1)
    values = {"value": np.random.default_rng(0).normal(size=len(Z))}
    maps = {
        "600 texts": show(Z[:600], X=X[:600], texts=texts[:600]),
        "70,000 images": show(X[:, :2], data.labels(), X=X, images=data.images()),
        "100,000 texts": show(Z[:100_000], texts=texts),
        "1 million rows with labels": show(Z, y),
        "1 million rows with labels and a number": show(Z, y, data=values),
    }
    with tempfile.TemporaryDirectory() as folder, browser() as page:
        path = Path(folder, "map.html")
        for title, display in maps.items():
            saving = measure(partial(display.save_html, path)).seconds
            opening = partial(page.open, path, display.embedding)
            loading = min(measure(opening).seconds for _ in range(3))
            print(f"\n{title}: {path.stat().st_size / 1e6:.2f} MB")
            print(f"  saved in {saving:.2f} s, loaded in {loading:.2f} s")
            queries = ["plant", "a of", "a", "t"] if display.texts else ["3", "7"]
            filtering = max(slowest(page, SEARCH, queries), slowest(page, HIDE, [0, 1]))
            target("seconds to filter and explain", filtering, at_most=0.3)
            target("seconds to sort", slowest(page, SORT, [1, 2]), at_most=0.3)
            frames = page.driver.execute_async_script(ZOOM)
            target("frames a second in a zoom", frames, at_least=20)
