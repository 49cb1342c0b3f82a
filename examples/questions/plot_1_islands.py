"""
Islands that are not there
==========================

t-SNE draws islands whether the data has them or not, and a high trustworthiness does
not tell which. ``color_by="cluster"`` checks each gap of the map against the input.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits

from skembedviz import EmbeddingComparisonDisplay, EmbeddingDisplay, FastTSNE

cube = np.random.default_rng(0).random((2500, 3))
X, y = load_digits(return_X_y=True)
maps = {
    "A uniform cube": EmbeddingDisplay.from_estimator(FastTSNE(random_state=0), cube),
    "The digits": EmbeddingDisplay.from_estimator(FastTSNE(random_state=0), X, y),
}
plt.close("all")
both = EmbeddingComparisonDisplay(maps).plot(color_by="region", legend=False)

# %%
# A *region* is a patch that looks like one thing, and both maps have some twenty.
# A *cluster* is a part of the map that lies apart in the input too. The cube's rows
# fill it evenly, so all its regions are one cluster, while the digits keep theirs.

_, axes = plt.subplots(1, 2, figsize=(8.6, 5), layout="constrained")
both.plot(axes, color_by="cluster", legend="auto")

for panel in both.displays_.values():
    print(panel.region_report_)

# %%
# A gap that could be chance is *undecided*: the caption then gives two counts, and the
# parts get shades of one color. The test is of density, so groups that overlap much
# can be real and still be called one cluster.

plt.show()
