"""
A million points
================

Past 50,000 rows the points are binned at the resolution of the screen, each time
the figure is drawn. The data here is made up: ten curved clusters in 20 dimensions.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.decomposition import PCA

from skembedviz import EmbeddingDisplay

rng = np.random.default_rng(0)
y = rng.integers(10, size=1_000_000)
along = rng.beta(2, 2, size=len(y))
angle = 2 * np.pi * y / 10 + 2.5 * along
plane = (1 + 6 * along)[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
X = plane @ np.linalg.qr(rng.normal(size=(20, 2)))[0].T
X += rng.normal(size=X.shape) * (0.05 + 0.25 * along)[:, None]

display = EmbeddingDisplay.from_estimator(PCA(2), X, y, name="A million rows")

# %%
# The scores are marked "≈": they come from a sample of the rows, each ranked
# against all of the million. PCA found the plane of the arms, so neighbors on the
# map are far nearer than chance, but hardly any is one of the true ten.

print(display.report)

# %%
# A zoom bins again, down to single points.

_, ax = plt.subplots(figsize=(6, 6), layout="constrained")
display.plot(ax, legend=False)
_ = ax.set(xlim=(5.5, 6.5), ylim=(-0.5, 0.5))

plt.show()
