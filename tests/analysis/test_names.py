"""The names of regions."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

from skembedviz import EmbeddingDisplay
from skembedviz._analysis import words
from skembedviz._analysis.terms import Tokenizer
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
    assert "leaf" in found[0] and "sail" in found[1] and found[2] == "no text"


def test_classes_then_features_then_numbers():
    y = np.where(GROUPS == 2, np.arange(150) % 4, 7)
    assert names_of(y) == ["7 (a)", "7 (b)", "mixed: 0, 1, 2"]
    assert names_of(np.where(GROUPS == 2, np.arange(150) % 20, 7))[2] == "region 2"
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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("vote https://example.com/feed?a=1 www.x.org (http://y.io) a@b.com", {"vote"}),
        (
            '<a href="/feed">Vote</a><br>&amp; <style>p {}</style> caf&eacute;',
            {"vote", "café"},
        ),
        ("doesn't, we've, isn\u2019t, won't, the dog's", {"dog"}),
        ("l'amour, qu'il", {"amour", "il"}),
        ("C++, C#, node.js, 3.14, a+b", {"c++", "c#", "node.js"}),
        ("Krankenversicherungsbeitrag", {"krankenversicherungsbeitrag"}),
        ("کتاب\u200cخانه", {"کتاب\u200cخانه"}),  # noqa: RUF001
        ("ශ්\u200dරී", {"ශ්\u200dරී"}),
        ("My top-up hasn't yet been paid", {"top", "top up", "not paid"}),
        ("Card not working; it is not my card", {"card", "not working"}),
        ("I like R, a B.Sc., or Go", {"R", "b.sc", "go"}),
        ("see [the docs](a/b_(c).md) ![logo](l.png), ann+x@host", set()),
        ("oak-tree of elms", {"oak", "tree", "oak tree", "elms"}),
    ],
)
def test_words_as_people_write_them(text, expected):
    assert set(Tokenizer().terms([text] * 2).vocabulary) == expected


@given(st.text(), st.sampled_from(["oak", "c++", "дуб"]))
def test_a_word_is_found_before_any_text_unless_it_is_a_stop_word(text, word):
    assert word in Tokenizer().terms([f"{word.upper()} {text}"]).vocabulary
    terms = Tokenizer().with_stop_words([word.upper()]).terms([f"{word} {text}"] * 2)
    assert word not in {part for term in terms.vocabulary for part in term.split()}


def slow_terms(text):
    last, is_negated = "", False
    for word in [w for c in text.split() for w in words.words_between_spaces(c)]:
        if word == "not" or (is_negated and word in words.AUXILIARIES):
            last, is_negated = "", True
            continue
        if not word or word in words.STOP_WORDS:
            if last and word in words.VERB_PARTICLES:
                yield f"{last} {word}"
            word = ""
        elif is_negated and word.isalpha() and word.islower():
            yield f"not {word}"
            word = ""
        else:
            yield word
            if last and not words.have_one_stem(last, word):
                yield f"{last} {word}"
        last, is_negated = word, False


PIECES = ["not", "isn't", "yet", "able", "up", "the", "top", "tops", "oak,", "C#", "7"]


@given(st.lists(st.lists(st.sampled_from(PIECES)).map(" ".join), max_size=6))
def test_the_terms_of_all_texts_are_those_of_each(texts):
    expected = [set(slow_terms(text)) for text in texts]
    vocabulary, matrix = Tokenizer().terms(texts)
    assert vocabulary == sorted(vocabulary)
    for own, row in zip(expected, matrix.toarray(), strict=True):
        kept = {t for t in own if " " not in t or sum(t in e for e in expected) > 1}
        assert {vocabulary[column] for column in np.flatnonzero(row)} == kept


def test_a_default_vectorizer_gives_its_stop_words_but_not_its_stubs():
    topics = ["doesn't compile in C++, bitte", "we've won the ballot", "isn't C# nice"]
    texts = [f"{topics[g]} {row % 7 + 10}" for row, g in enumerate(GROUPS)]
    model = make_pipeline(
        TfidfVectorizer(stop_words=["bitte"]), TruncatedSVD(3), PCA(2)
    )
    display = EmbeddingDisplay.from_estimator(
        model, texts, color_by="region", n_regions=3, n_neighbors=None
    )
    assert names(display) == ["not compile, c++", "ballot, won", "c# nice"]


def test_stop_words_and_a_function_in_their_place():
    texts = texts_in("english")
    assert "leaf" not in names_of(texts=texts, stop_words={"Leaf"})[0]
    found = names_of(texts=texts, stop_words=lambda text: [text[:4].upper()])
    assert found == ["TREE", "SHIP", "UNIT"]
    for bad in ("leaf", [1], str.lower):
        with pytest.raises(TypeError, match="stop_words"):
            names_of(texts=texts, stop_words=bad)


def test_coverage_is_the_share_of_rows_that_a_name_is_true_of():
    texts = [
        ["oak", "ship", "cat"][g] if row % 5 else "other"
        for row, g in enumerate(GROUPS)
    ]
    y = np.where(np.arange(150) % 10, GROUPS, 3)
    size = np.where(np.arange(150) % 10 > 2, GROUPS == 0, 0.0) * 9.5
    for given_params, name, share in [
        ({"texts": texts}, "oak", 0.8),
        ({"y": y}, "0", 0.9),
        ({"data": {"size": size}}, "size high", 0.7),
    ]:
        display = EmbeddingDisplay.from_embedding(POINTS, n_regions=3, **given_params)
        line = display.describe("region").loc[0]
        assert (line["name"], line["coverage"]) == (name, pytest.approx(share))


def test_a_component_names_a_region_only_if_nothing_else_does():
    X = pd.DataFrame(POINTS, columns=["pca0", "pca1"])
    assert names_of(X=X)[0] == "pca0 high, pca1 low"
    age = 1.5 * (GROUPS == 0) + np.random.default_rng(0).normal(size=150)
    assert names_of(X=X, data={"age": age})[0] == "age high"


def test_no_group_is_named_by_the_words_that_it_lacks():
    texts = ["united states" if g == 2 else f"w{row}" for row, g in enumerate(GROUPS)]
    model = make_pipeline(TfidfVectorizer(), TruncatedSVD(2, random_state=0))
    display = EmbeddingDisplay.from_estimator(model, texts, n_neighbors=None)
    display.embedding = np.where(GROUPS[:, None] == 2, POINTS + 99, POINTS % 1)
    found = display.plot(n_regions=2).describe("region")["name"].tolist()
    assert found == ["region 0", "united states"]
