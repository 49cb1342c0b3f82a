"""
Where a map lies
================

A mean score hides where the errors are. ``color_by`` paints each point with its
own, on a scale that is the same in every figure.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

from skembedviz import EmbeddingComparisonDisplay, FastTSNE

X, y = load_digits(n_class=7, return_X_y=True)
methods = {"PCA": PCA(2), "t-SNE": FastTSNE(random_state=0)}
display = EmbeddingComparisonDisplay.from_estimators(
    methods, X, y, color_by="trustworthiness", legend="on_data"
)

# %%
# Low trustworthiness means false neighbors. PCA has them where it folds several
# digits onto one place; t-SNE has few. The second line of each title tells the
# other half: t-SNE wins the local scores, and PCA the global one.
#
# Low *continuity* is the opposite fault: true neighbors that were torn apart.
# ``plot`` redraws without fitting or scoring again.

_, axes = plt.subplots(1, 2, figsize=(9, 4.8), layout="constrained")
display = display.plot(axes, color_by="continuity")

plt.show()
