"""
A star that PCA cannot keep
===========================

PCA keeps the most variance, which is a promise about the average pair. This made-up
star has 300 thin arms, each along its own axis, and some longer than others.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.decomposition import PCA

from skembedviz import DistortionDisplay, JLProjection

rng = np.random.default_rng(0)
lengths = np.linspace(2, 1, 300)
arms = np.eye(300, 1000) * lengths[:, None]
X = np.vstack([arms * step for step in (0.25, 0.5, 0.75, 1)])
X += rng.normal(scale=0.001, size=X.shape)

# %%
# With 150 dimensions, PCA keeps the 150 longest arms and collapses the others. A
# random projection of the same size keeps every arm at about its length.

figure, axes = plt.subplots(2, 2, figsize=(10, 7.5), layout="constrained", sharey="row")
for reducer, (top, bottom) in zip(
    (PCA(150, svd_solver="full"), JLProjection(150, random_state=0)),
    axes.T,
    strict=True,
):
    reducer.fit(X)
    kept = (
        np.linalg.norm(reducer.transform(arms) - reducer.transform(0 * arms), axis=1)
        / lengths
    )
    print(f"{type(reducer).__name__}: {np.sum(kept < 0.5)} arms lose half their length")
    top.plot(kept, ".")
    top.set(
        title=type(reducer).__name__,
        xlabel="Arm, longest first",
        ylabel="Share of its length kept",
    )
    top.spines[["top", "right"]].set_visible(False)
    DistortionDisplay.from_estimator(
        reducer, X, eps=0.5, kind="shepard", name="", ax=bottom
    )

plt.show()
