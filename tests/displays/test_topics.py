"""Topics from coarse to fine, and the names that users give them."""

import pickle

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from skembedviz import EmbeddingDisplay
from skembedviz.metrics import region_report
from tests.helpers import drawn, topic_map


def shown(display):
    texts = drawn(display).legend_.get_texts()
    return {t.get_text().replace("\n", " ") for t in texts if t.get_visible()}


def zoom_to(display, rows):
    low, high = display.embedding[rows].min(axis=0), display.embedding[rows].max(axis=0)
    display.ax_.set(xlim=(low[0] - 3, high[0] + 3), ylim=(low[1] - 3, high[1] + 3))


def test_zooming_in_brings_finer_names_and_zooming_out_the_first_again():
    display = topic_map()
    whole = shown(display)
    assert {name.split(",")[0] for name in whole} == {"oak", "ship", "cat", "law"}
    zoom_to(display, slice(120))
    assert shown(display) == {"kind0, oak", "kind1, oak", "kind2, oak"}
    zoom_to(display, slice(None))
    assert shown(display) == whole


def test_a_region_that_the_user_named_keeps_its_name_in_a_zoom():
    region = topic_map().to_frame()["region"][0]
    display = topic_map(region_names={region: "Trees"})
    zoom_to(display, slice(120))
    assert shown(display) == {"Trees"}


def test_parents_are_the_regions_of_a_coarser_cut():
    display = topic_map(n_regions=16)
    fine, regions = display.describe(), display.to_frame()["region"]
    coarse = display.plot(n_regions=4).to_frame()["region_name"]
    assert fine["parent"][regions].tolist() == coarse.tolist()


def many_topics(n_topics):
    topic = np.arange(40 * n_topics) % n_topics
    X = 20 * np.c_[topic % 7, topic // 7] + np.random.default_rng(0).normal(
        size=(len(topic), 2)
    )
    return X, [f"word{t} row{t // 7}" for t in topic], topic


@pytest.mark.parametrize("n_topics", [3, 49])
def test_the_data_chooses_the_number_of_topics(n_topics):
    X, texts, topic = many_topics(n_topics)
    rows = EmbeddingDisplay.from_embedding(X, X=X, texts=texts).to_frame()
    assert (
        rows["region"].nunique()
        == len(set(zip(rows["region"], topic, strict=True)))
        == n_topics
    )
    assert rows["region"].tolist() == region_report(X, X).region_labels.tolist()


@pytest.mark.slow
def test_of_many_topics_the_figure_names_the_parents_and_the_frames_have_both():
    X, texts, _ = many_topics(49)
    display = EmbeddingDisplay.from_embedding(X, X=X, texts=texts)
    rows, lines = display.to_frame(), display.describe()
    assert shown(display) <= set(rows["parent_name"]) and len(shown(display)) > 10
    assert lines["parent"][rows["region"]].tolist() == rows["parent_name"].tolist()
    zoom_to(display, slice(1))
    assert all(name.startswith(rows["region_name"][0]) for name in shown(display))


def test_an_even_blob_has_topics_too():
    X = np.random.default_rng(0).normal(size=(200, 2))
    texts = np.where(X[:, 0] > 0, "east", "west")
    assert len(EmbeddingDisplay.from_embedding(X, X=X, texts=texts).describe()) == 8


def test_a_blend_is_named_as_a_blend():
    X, _, topic = many_topics(2)
    texts = np.array(["refund", "password"])[topic]
    X, texts = np.r_[X, X / 20 + 900], [*texts, *["parcel"] * len(X)]
    display = EmbeddingDisplay.from_embedding(X, X=X, texts=texts, n_regions=2)
    assert shown(display) & {"mixed: refund, password", "mixed: password, refund"}
    assert "parcel" in shown(display)


def test_regions_of_one_name_become_one_everywhere(tmp_path):
    display = topic_map()
    before, verdict = display.describe(), display.caption_.get_text().split(" · ")[-1]
    display.plot(region_names={before["name"][3]: "$5 <b>", 1: "$5 <b>", 2: None})
    after = display.describe()
    assert after["name"].to_dict() == {**before["name"][:3], 1: "$5 <b>"}
    assert after["size"].tolist() == [120, 240, 120]
    assert after["coverage"].isna().tolist() == [False, True, False]
    assert shown(display) == set(after["name"])
    assert f"3 regions · {verdict}" in display.caption_.get_text()
    rows = display.to_frame()
    assert rows.groupby("region")["region_name"].first().to_dict() == dict(
        after["name"]
    )
    labels = rows["region"].to_numpy()
    nearest = cdist(display.X, display.X).argsort(axis=1)[labels == 1, 1:11]
    assert after["cohesion"][1] == pytest.approx(np.mean(labels[nearest] == 1))
    assert display.plot(edges=True).gap_report_.n_groups == 3
    assert len(pickle.loads(pickle.dumps(display)).describe()) == 3
    assert len(display.plot(region_names=None).describe()) == 4


def test_a_function_is_asked_once_for_each_region(tmp_path):
    lines = []

    def name(line):
        lines.append(line)
        return line["typical_text"][:3].upper()

    display = topic_map(region_names=name)
    display.plot(color_by="recall").save_html(tmp_path / "map.html")
    assert set(display.describe()["name"]) == {"OAK", "SHI", "CAT", "LAW"}
    assert [line.name for line in lines] == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "change",
    [lambda d: d.plot(n_regions=5), lambda d: setattr(d, "embedding", -d.embedding)],
)
def test_names_do_not_pass_to_other_regions(change):
    display = topic_map(region_names={0: "Mine"})
    with pytest.warns(UserWarning, match="region_names is dropped"):
        change(display)
    assert "Mine" not in display.describe()["name"].tolist()


@pytest.mark.parametrize(
    ("names", "words"),
    [
        ({4: "a"}, "key 4.*0 to 3"),
        ({"no such": "a"}, "key 'no such'"),
        ({0: 5}, "region 0 got 5"),
        (lambda line: " ", "region 0 got ' '"),
        (["a"], "must be a dict"),
    ],
)
def test_bad_names(names, words):
    with pytest.raises((ValueError, TypeError), match=words):
        topic_map(region_names=names)
