"""
Which labels are wrong?
=======================

A row whose neighbors in the input carry another label is mislabeled, or badly written.
Here ten labels of the digits are changed on purpose.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits

from skembedviz import EmbeddingDisplay, FastTSNE
from skembedviz.metrics import label_agreement_scores

X, y = load_digits(return_X_y=True)
rng = np.random.default_rng(0)
changed = rng.choice(len(y), 10, replace=False)
y[changed] = (y[changed] + rng.integers(1, 10, size=10)) % 10

display = EmbeddingDisplay.from_estimator(
    FastTSNE(random_state=0),
    X,
    y,
    images=X,
    max_thumbnails=0,
    color_by="label_agreement",
)

# %%
# The worst rows are drawn on top. ``plot_samples`` shows each with its label under it,
# and above it the label that its neighbors suggest.

doubtful = np.argsort(label_agreement_scores(X, y))[:14]
print(f"{np.isin(changed, doubtful).sum()} of the 10 are among the 14 most doubtful")
samples = display.plot_samples(doubtful)

# %%
# ``plot_neighbors`` shows one row beside its neighbors in both spaces. A map neighbor
# is *false* if it is not one of the input neighbors.

neighbors = display.plot_neighbors(doubtful[-1], n_neighbors=7)

plt.show()
