"""
Does far on the map mean far in the data?
=========================================

Here are three blobs. The second lies 15 from the first, and the third 385 farther on.
Their spreads are 0.1, 1 and 3.
"""

import matplotlib.pyplot as plt
import numpy as np

from skembedviz import EmbeddingComparisonDisplay, FastTSNE

y = np.repeat(["tight", "middling", "loose and far"], 300)
X = np.random.default_rng(0).normal(size=(900, 10))
X *= np.repeat([0.1, 1, 3], 300)[:, None]
X[:, 0] += np.repeat([0, 15, 400], 300)

methods = {
    "Plain t-SNE": FastTSNE(random_state=0),
    "global_weight=0.5": FastTSNE(global_weight=0.5, random_state=0),
}
panels = EmbeddingComparisonDisplay.from_estimators(methods, X, y, align=True)

# %%
# Plain t-SNE spaces the blobs evenly, and its rank correlation of distances does not
# give that away. With ``global_weight``, the far one lands far. That works because
# three groups fit in a plane: it shows no more than a flat linear map can.
#
# Both maps draw the blobs about equally large. The input knows better.

panels.plot(
    ax=plt.subplots(1, 2, figsize=(9, 4.6), layout="constrained")[1],
    color_by="input_density",
)

# %%
# ``gap_report`` has the true distances and spreads, with no map at all.

from skembedviz.metrics import gap_report

report = gap_report(X, y)
gaps = report.gaps
for first, second, distance in zip(
    gaps["first"], gaps["second"], gaps["distance"], strict=True
):
    print(f"{first} to {second}: {distance:.0f}")
print(
    "spreads:",
    dict(zip(report.groups.tolist(), report.spread.round(1).tolist(), strict=True)),
)

plt.show()
