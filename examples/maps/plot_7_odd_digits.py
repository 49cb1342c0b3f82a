"""
The digits most at odds with their label
========================================

The report keeps each row's nearest neighbors in the input. A row whose neighbors
all carry another label is mislabeled, or badly written.
"""

import numpy as np
from sklearn.datasets import load_digits

from skembedviz import EmbeddingDisplay, FastTSNE

digits = load_digits()
y = digits.target
display = EmbeddingDisplay.from_estimator(
    FastTSNE(random_state=0), digits.data, y, images=digits.images, max_thumbnails=0
)

agreement = (y[display.report.input_neighbors] == y[:, None]).mean(axis=1)
odd = np.argsort(agreement, kind="stable")[:8]
_ = display.ax_.plot(
    *display.embedding[odd].T, "o", color="black", fillstyle="none", ms=11
)
for row in odd:
    print(
        f"row {row:4}: labeled {y[row]}, neighbors "
        f"{y[display.report.input_neighbors[row]]}"
    )

# %%
# ``plot_neighbors`` shows one of them beside its neighbors in both spaces. A map
# neighbor is *false* if it is not one of the input neighbors.

# sphinx_gallery_multi_image_block = "single"
for row in odd[:2]:
    display.plot_neighbors(row)
