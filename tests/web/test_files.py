"""Saving a page, without a browser."""

import re
import stat

import numpy as np
import pytest

from skembedviz import EmbeddingDisplay


def test_a_failed_save_leaves_the_old_file(tmp_path, Z):
    def image(row):
        raise RuntimeError("no such image")

    path = tmp_path / "map.html"
    path.write_text("old")
    with pytest.raises(RuntimeError):
        EmbeddingDisplay(Z, images=image).save_html(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_permissions_stay_and_a_bad_path_is_named(tmp_path, Z):
    path = tmp_path / "map.html"
    path.touch(0o600)
    EmbeddingDisplay(Z).save_html(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert path.read_text("utf-8").endswith("</html>\n")
    for bad in (tmp_path / "nowhere" / "map.html", tmp_path):
        with pytest.raises(OSError, match=re.escape(f"'{bad}'")):
            EmbeddingDisplay(Z).save_html(bad)


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"hover_text": ["a"]}, "hover_text has 1 row,"),
        (
            {"hover_text": dict.fromkeys(range(60), "a")},
            "hover_text must be a sequence",
        ),
        ({"links": ["javascript:alert(1)"] * 60}, "http or https.*row 0"),
        ({"findings": True}, 'findings must be "auto", None'),
        ({"links": [None, "//example.org"] * 30}, "http or https.*row 1"),
    ],
)
def test_bad_texts_and_links(tmp_path, Z, params, words):
    with pytest.raises((ValueError, TypeError), match=words):
        EmbeddingDisplay(Z).save_html(tmp_path / "map.html", **params)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("n", "params", "words"),
    [
        (10**9, {}, "at most 2,000,000 rows;.*Subsample"),
        (100_001, {"images": np.eye}, "at most 100,000 rows with images"),
        (10**6, {"data": dict.fromkeys(range(21))}, "20,000,000 cells"),
        (101, {"texts": ["x" * 10**6] * 101}, "100,000,000 characters"),
    ],
)
def test_limits(tmp_path, n, params, words):
    display = EmbeddingDisplay(np.broadcast_to(0.0, (n, 2)), **params)
    with pytest.raises(ValueError, match=words):
        display.save_html(tmp_path / "map.html")


def test_a_page_of_600_texts_is_small(tmp_path):
    rng = np.random.default_rng(0)
    words = ["".join(word) for word in rng.choice(list("abcdefghij"), (2000, 7))]
    texts = [" ".join(rng.choice(words, 12)) for _ in range(600)]
    X = rng.normal(size=(600, 8))
    display = EmbeddingDisplay.from_embedding(X[:, :2], X=X, texts=texts)
    display.save_html(tmp_path / "map.html")
    assert (tmp_path / "map.html").stat().st_size < 250_000
