"""
What is wrong with my data?
===========================

We plant four faults in the digits: wrong labels, copies, a few corrupt images, and a
second scanner that adds a gray edge. ``findings`` is told of none of them.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits

from skembedviz import EmbeddingDisplay, FastTSNE

X, y = load_digits(n_class=6, return_X_y=True)
rng = np.random.default_rng(0)
scanner = rng.choice(["old", "new"], len(X))
X[scanner == "new", ::8] += 8  # the left column of pixels
y[:30] = (y[:30] + rng.integers(1, 6, 30)) % 6
X[100:104] = 16 * rng.integers(2, size=(4, 64))
for column in (X, y, scanner):
    column[-12:] = column[200:212]

display = EmbeddingDisplay.from_estimator(
    FastTSNE(random_state=0),
    X,
    y,
    images=X,
    data={"scanner": scanner},
    image_kwargs={"cmap": "gray_r"},
)
findings = display.findings()
print(findings)

# %%
# A finding knows its rows. These are the labels that look most wrong, with the label
# that the other rows suggest.

by_kind = {finding.kind: finding for finding in findings}
display.plot_samples(by_kind["labels"])

# %%
# And this is where the corrupt images lie.

display.plot(ax=plt.figure(figsize=(6, 6)).add_subplot(), highlight=by_kind["outliers"])

plt.show()
