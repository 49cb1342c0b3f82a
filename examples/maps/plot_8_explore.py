"""
Three dimensions, and a page to share
=====================================

Three ``components`` are drawn on 3-D axes. In a window, the thumbnails follow as
you rotate, and pointing at a sample shows it and its true neighbors.
"""

from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

from skembedviz import EmbeddingDisplay, FastTSNE

digits = load_digits(n_class=7)
X, y = digits.data, digits.target
solid = EmbeddingDisplay.from_estimator(
    PCA(3), X, y, images=digits.images, components=(0, 1, 2)
)

# %%
# ``save_html`` writes one file that works offline. Point at a digit, scroll to zoom,
# click the legend to hide a class, or switch to score colors.

import matplotlib.pyplot as plt

flat = EmbeddingDisplay.from_estimator(
    FastTSNE(random_state=0), X, y, images=digits.images
)
flat.save_html("digits_map.html", hover_text=[f"ink: {row.sum():.0f}" for row in X])
plt.close(flat.figure_)
