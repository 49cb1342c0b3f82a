"""
What sets a group apart
=======================

With named columns, a map can say which features make each of its parts. The table is
scikit-learn's wine data (M. Forina and others, from the UCI repository).

This example needs pandas: ``pip install pandas``.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skembedviz import EmbeddingDisplay

X, y = load_wine(return_X_y=True, as_frame=True)
display = EmbeddingDisplay.from_estimator(
    make_pipeline(StandardScaler(), PCA(2)), X, y, loadings=6, name="Wines"
)

# %%
# Each arrow points the way that a wine moves as one feature grows. ``describe`` gives
# the same in numbers, for any map: *d* is the difference from all other rows, in
# standard deviations.

for cultivar, words in display.describe()["sets_apart"].items():
    print(cultivar, words)

# %%
# ``plot(color_by="proline")`` would recolor the map by one column. ``plot_facets``
# does so for several, each on its own scale.

columns = ["proline", "flavanoids", "alcohol", "color_intensity", "hue", "malic_acid"]
figure = display.plot_facets(columns)

plt.show()
