"""Small maps for the tests of the page."""

import numpy as np
import pandas as pd

from skembedviz import EmbeddingDisplay

TEXTS = [
    "</script>",
    "<img src=x onerror=console.error(1)>",
    '=1+1, "$y" $&',
    "$$a$$ 猫 &amp;",
]
GRID = np.indices((4, 3)).reshape(2, -1).T.astype(float)
X = np.column_stack([GRID, np.random.default_rng(0).normal(size=12)])


def shop(n=240):
    """Return a map whose dots do not touch, and the table of its rows."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "source": rng.choice(["book", "forum", "web"], n),
            "price": rng.normal(size=n).round(3)
            * np.where(np.arange(n) % 9, 1, np.nan),
            "day": pd.Timestamp("2024")
            + pd.to_timedelta(rng.integers(99, size=n), "D"),
        }
    )
    texts = [" ".join(rng.choice(["oak", "elm", "cat", "dog"], 2)) for _ in range(n)]
    Z = np.column_stack(np.divmod(np.arange(n), 15)).astype(float)
    display = EmbeddingDisplay(Z, texts=texts, data=table)
    return display, table.assign(text=texts)


def lasso(page, first, last):
    """Draw a box around two dots that lie at its corners."""
    places = page.places([first, last])
    (left, top), (right, bottom) = places.min(axis=0) - 9, places.max(axis=0) + 9
    page.click("#lasso")
    page.drag((left, bottom), (right, bottom), (right, top), (left, top))


def listed(page):
    return [int(text) for text in page.texts("#list .open")]
