"""Topics from coarse to fine, and the names that users give them."""

import pickle

import numpy as np
import pytest
from scipy.spatial.distance import cdist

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
