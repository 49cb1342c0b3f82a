import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import rgb_to_hsv, to_rgba
from scipy.spatial.distance import pdist

from skembedviz import EmbeddingDisplay
from skembedviz._scene.palettes import GRAY, PALETTE
from tests.helpers import names, show_labels


def test_a_thousand_classes():
    y = np.r_[np.arange(5000) % 1000, np.arange(500) % 10 + 990]
    display = show_labels(y)
    assert names(display) == [*map(str, range(990, 1000)), "and 990 more"]
    assert len(set(display.colors_.values())) == 1000


def test_the_first_ten_colors_survive_color_blindness():
    # Machado, Oliveira and Fernandes (2009), at full severity; distances in Oklab.
    visions = [
        np.eye(3),
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ]
    cones = [[0.412, 0.536, 0.051], [0.212, 0.681, 0.107], [0.088, 0.282, 0.630]]
    opponents = [[0.210, 0.794, -0.004], [1.978, -2.429, 0.451], [0.026, 0.783, -0.809]]
    linear = ((np.vstack([PALETTE[:10], GRAY])[:, :3].T + 0.055) / 1.055) ** 2.4
    for vision in visions:
        lab = opponents @ np.cbrt(cones @ np.clip(vision @ linear, 0, 1))
        assert pdist(lab.T).min() > 0.075


def test_names_and_colors_of_the_user():
    display = show_labels([2, 1], display_labels=["one", "two"], colors=["red", "blue"])
    assert names(display) == ["one", "two"]
    assert display.colors_ == {1: to_rgba("red"), 2: to_rgba("blue")}
    assert names(display.plot(display_labels={2: "b", 3: "c"})) == ["1", "b"]
    assert display.plot(colors="Set1").colors_[2][:3] == plt.get_cmap("Set1")(1)[:3]
    assert display.plot(colors="magma").colors_[2] == plt.get_cmap("magma")(1.0)


def test_no_class_is_painted_over_another(Z):
    display = EmbeddingDisplay.from_embedding(Z, np.arange(60) // 30)
    last = display.scatter_.get_facecolors()[-15:, :3]
    assert len(np.unique(last, axis=0)) == 2


def test_twelve_classes_have_one_green():
    hues = 360 * rgb_to_hsv(PALETTE[:12, :3])[:, 0]
    assert np.count_nonzero((hues > 75) & (hues < 180)) == 1
    assert pdist(PALETTE[:12]).min() > 0.25
