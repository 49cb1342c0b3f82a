"""Drawing, against plain matplotlib and datashader."""

import compileall
import subprocess
import sys
import tempfile
from functools import partial
from itertools import cycle
from pathlib import Path
from unittest import mock

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.backend_bases import MouseEvent
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from PIL import Image
from sklearn.datasets import load_digits

import skembedviz
from skembedviz import EmbeddingDisplay, FastTSNE
from skembedviz._mpl.hover import RowFinder

from .harness import case, measure, race, speedup, target


def blobs(n, n_classes=10, n_features=2):
    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=n)
    X = rng.normal(size=(n, n_features))
    X += 4 * rng.normal(size=(n_classes, n_features))[y]
    return X, y


def on_canvas(draw):
    """Return a function that draws on new axes of an 800 by 800 canvas."""

    def run():
        figure, ax = plt.subplots(figsize=(8, 8), dpi=100)
        draw(ax=ax)
        figure.canvas.draw()
        plt.close(figure)

    return run


def ours(Z, y, **params):
    return on_canvas(partial(EmbeddingDisplay.from_embedding, Z, y, **params))


@case
def digits_figure(data):
    digits = load_digits(n_class=7)
    Z, y = FastTSNE(random_state=0).fit_transform(digits.data), digits.target

    def by_hand(ax):
        for (x0, x1), label in zip(Z, y, strict=True):
            ax.text(x0, x1, str(label), color=f"C{label}", weight="bold", size=9)
        for row in range(100):
            image = OffsetImage(digits.images[row], cmap="gray_r")
            ax.add_artist(AnnotationBbox(image, Z[row]))
        xlim, ylim = zip(Z.min(axis=0), Z.max(axis=0), strict=True)
        ax.set(xlim=xlim, ylim=ylim, xticks=[], yticks=[])

    style = {"images": digits.images, "kind": "text"}

    def in_own_figure():
        figure = EmbeddingDisplay.from_embedding(Z, y, **style).figure_
        figure.canvas.draw()
        plt.close(figure)

    sides = {
        "ours": in_own_figure,
        "100 thumbnails": ours(Z, y, max_thumbnails=100, thumbnail_size=12, **style),
        "ax.text": on_canvas(by_hand),
    }
    speedup(race("The digits as glyphs, with thumbnails", sides, 7), "ax.text", 8)


@case
def million_points(data):
    Z, y = blobs(10**6)
    sides = {
        "ours": ours(Z, y),
        "ax.scatter": on_canvas(
            lambda ax: ax.scatter(*Z.T, c=y, s=1, linewidths=0, cmap="tab10")
        ),
    }
    speedup(race("1 million points", sides), "ax.scatter", 20)


@case
def ten_million_points(data):
    import datashader as ds
    from datashader.mpl_ext import dsshow

    Z, y = blobs(10**7)

    def shaded(ax):
        frame = pd.DataFrame({"x": Z[:, 0], "y": Z[:, 1], "class": pd.Categorical(y)})
        dsshow(frame, ds.Point("x", "y"), ds.count_cat("class"), ax=ax)

    on_canvas(shaded)()
    runs = race(
        "10 million points", {"ours": ours(Z, y), "dsshow": on_canvas(shaded)}, 5
    )
    speedup(runs, "dsshow", 1)
    target("MB", runs["ours"].megabytes, at_most=500)


@case
def many_classes(data):
    for n in (10_000, 10**6):
        sides = {
            f"{k} classes": ours(*blobs(n, k), y_type="categorical") for k in (10, 1000)
        }
        few, many = race(f"{n:,} points", sides, 5).values()
        target("1,000 classes over 10", many.seconds / few.seconds, at_most=2)


@case
def zoom(data):
    Z = data.pca50()[:, :2]

    def zooming(images):
        _, ax = plt.subplots(figsize=(8, 8), dpi=100)
        EmbeddingDisplay.from_embedding(Z, data.labels(), images=images, ax=ax)
        ax.figure.canvas.draw()
        centers = iter(Z)

        def redraw():  # somewhere new each time, so that no image is cached
            for half in (4, 2, 0.5):
                x, y = next(centers)
                ax.set(xlim=(x - half, x + half), ylim=(y - half, y + half))
                ax.figure.canvas.draw()

        return redraw

    sides = {"with thumbnails": zooming(data.images()), "without": zooming(None)}
    rich, plain = race("Three zooms into 70,000 images", sides, 7).values()
    target("with over without", rich.seconds / plain.seconds, at_most=3)


@case
def image_paths(data):
    Z, y = blobs(100_000)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{row}.png") for row in range(len(Z))]
        for path, image in zip(paths, cycle(data.images())):
            Image.fromarray(image).save(path)
        with mock.patch.object(Image, "open", wraps=Image.open) as opened:
            display = EmbeddingDisplay.from_embedding(Z, y, images=paths)
            display.figure_.canvas.draw()
    print("\n100,000 image paths")
    target("files opened", opened.call_count, at_most=len(display.thumbnails_.indices))


@case
def default_scoring(data):
    def scoring(n):
        X, y = blobs(n, n_features=50)
        Z = X[:, :2].copy()
        return ours(Z, y, X=X)

    sides = {
        "1 million rows, sampled": scoring(10**6),
        "10,000 rows, exact": scoring(10**4),
    }
    large, _ = race("Scoring with default arguments, 50 features", sides).values()
    target("MB beyond the input", large.megabytes, at_most=400)


@case
def hover(data):
    Z, y = blobs(10**6)
    display = EmbeddingDisplay.from_embedding(Z, y)
    canvas, places = display.figure_.canvas, Z[:100]
    canvas.draw()
    (finder,) = display.ax_.findobj(RowFinder)
    places = display.ax_.transData.transform(places)
    events = [MouseEvent("motion_notify_event", canvas, *place) for place in places]
    finds = [measure(partial(finder.find, *place)).seconds for place in places]
    whole = [
        measure(partial(canvas.callbacks.process, e.name, e)).seconds for e in events
    ]
    print(f"\nHover, 1 million points: {1000 * np.median(whole):.1f} ms with drawing")
    target("median ms to find the sample", 1000 * np.median(finds), at_most=20)


@case
def import_time(data):
    def seconds(code):
        timed = f"from time import time; t = time(); {code}; print(time() - t)"
        return float(subprocess.check_output([sys.executable, "-c", timed]))

    # As pip does at install; the peer's modules are compiled too.
    compileall.compile_dir(Path(skembedviz.__file__).parent, quiet=1)
    needed = "compose decomposition frozen metrics pipeline random_projection"
    codes = [
        "from skembedviz import FastTSNE, JLCheckTransformer, metrics",
        "import " + ", ".join(f"sklearn.{m}" for m in needed.split()),
    ]
    own, theirs = np.min([[seconds(code) for code in codes] for _ in range(9)], axis=0)
    print(f"\nImport: {own:.2f} s; the scikit-learn modules it needs, {theirs:.2f} s")
    target("ours over theirs", own / theirs, at_most=1.3)
