"""
Which method, and which perplexity?
===================================

A score at one size of neighborhood can mislead. This curve has all sizes, from the
nearest row to half of them.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

from skembedviz import EmbeddingComparisonDisplay, FastTSNE, NeighborRecallDisplay

X, y = load_digits(return_X_y=True)
methods = {"PCA": PCA(2)}
for perplexity in (5, 30, 200):
    methods[f"perplexity {perplexity}"] = FastTSNE(
        perplexity=perplexity, random_state=0
    )
curves = NeighborRecallDisplay.from_estimators(methods, X, name="The digits")

# %%
# A low perplexity keeps the very nearest neighbors best, and a high one the nearest
# hundred. At the far right, where only the overall layout counts, PCA leads. The area
# in the legend sums a curve up, with each tenfold range of sizes weighing the same.
#
# A random start changes the map too. ``align=True`` turns and mirrors each panel onto
# the first, so what still differs is a real difference.

seeds = {
    f"Seed {seed}": FastTSNE(init="random", random_state=seed) for seed in range(3)
}
panels = EmbeddingComparisonDisplay.from_estimators(seeds, X, y, align=True)

plt.show()
