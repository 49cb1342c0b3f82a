"""
Three dimensions, and a page of images (interactive)
====================================================

Three ``components`` are drawn on 3-D axes. In a window, the thumbnails follow as you
rotate, and pointing at a sample shows it and its true neighbors.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_digits

from skembedviz import EmbeddingDisplay, FastTSNE

X, y = load_digits(n_class=7, return_X_y=True)
solid = EmbeddingDisplay.from_estimator(
    FastTSNE(3, random_state=0), X, y, images=X, components=(0, 1, 2)
)

# %%
# ``save_html`` writes one file that works offline. Zoom in for more thumbnails, click
# a digit for its neighbors, or draw a lasso and download what it holds.

flat = EmbeddingDisplay.from_estimator(
    FastTSNE(random_state=0), X, y, images=X, data={"ink": X.sum(axis=1)}, name="Digits"
)
plt.close(flat.figure_)
flat.save_html("digits_map.html")
print("Open digits_map.html in a browser.")

plt.show()
