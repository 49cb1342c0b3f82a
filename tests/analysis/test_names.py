"""The names of regions."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

from skembedviz import EmbeddingDisplay
from tests.helpers import names

TOPICS = {
    "english": (["tree trees leaf", "ship ships sail", "united states senator"], " "),
    "chinese": (["足球 比赛", "股票 市场", "天气 预报"], "的"),
    "hindi": (["किताब पुस्तकालय", "क्रिकेट खिलाड़ी", "बारिश मौसम"], " "),
    "russian": (["книга книги", "футбол игрок", "погода дождь"], " "),
}
GROUPS = np.repeat([0, 1, 2], [60, 50, 40])
POINTS = 30 * np.eye(3)[GROUPS, :2] + np.random.default_rng(0).normal(size=(150, 2))


def names_of(*arguments, **params):
    display = EmbeddingDisplay.from_embedding(POINTS, *arguments, n_regions=3, **params)
    return display.describe("region")["name"].tolist()


def texts_in(language):
    topics, space = TOPICS[language]
    return [
        space.join([*topics[g].split(), "the", "common", str(row)])
        for row, g in enumerate(GROUPS)
    ]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("english", None),
        ("chinese", ["比赛, 足球", "市场, 股票", "天气, 预报"]),
        ("hindi", None),
        ("russian", None),
    ],
)
def test_whole_words_in_any_script_and_none_twice(language, expected):
    found = names_of(texts=texts_in(language), legend=False)
    assert expected in (None, found)
    for name, topic in zip(found, TOPICS[language][0], strict=True):
        words = name.replace(",", "").split()
        assert set(words) <= set(topic.split())
        assert len({word[:4] for word in words}) == len(words) > 0


@pytest.mark.parametrize("column", [list, pd.Series, np.array])
def test_missing_empty_and_very_long_texts(column):
    texts = texts_in("english")
    texts[:4] = None, "", np.nan, "tree " * 200_000
    texts[110:] = [None] * 40
    found = names_of(texts=column(texts))
    assert "leaf" in found[0] and "sail" in found[1] and found[2] == "region 2"


def test_classes_then_features_then_numbers():
    y = np.where(GROUPS == 2, np.arange(150) % 4, 7)
    assert names_of(y) == ["7 (a)", "7 (b)", "region 2"]
    data = {
        "hue": np.where(GROUPS == 2, -9.0, 0) + POINTS[::-1, 0] % 1,
        "word": ["a"] * 150,
    }
    assert names_of(y, data=data)[2] == "hue low"
    assert names_of(X=POINTS) == ["0", "1", "2"]
    assert len(set(names_of(texts=["the same words"] * 150))) == 3


@pytest.mark.parametrize("in_frame", [False, True])
def test_a_pipelines_own_vectorizer_gives_the_words(in_frame):
    texts = [
        f"{['A+B', 'C+D', 'E+F'][g]};noise{row % 7};{['A+B', 'C+D', 'E+F'][g]}"
        for row, g in enumerate(GROUPS)
    ]
    reader = TfidfVectorizer(token_pattern="[^;]+", lowercase=False)
    if in_frame:
        reader, texts = (
            make_column_transformer((reader, "body")),
            pd.DataFrame({"body": texts}),
        )
    model = make_pipeline(reader, TruncatedSVD(3), PCA(2))
    display = EmbeddingDisplay.from_estimator(model, texts, n_neighbors=None)
    assert display.legend_ is None  # nothing new was asked for
    display = pickle.loads(pickle.dumps(display.plot(color_by="region", n_regions=3)))
    assert names(display.plot()) == ["A+B", "C+D", "E+F"]
