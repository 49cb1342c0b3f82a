"""
What does a smaller model lose?
===============================

The same digits in three forms: all 64 pixels, one bit of each, and 16 blurred ones.
This example needs pandas: ``pip install pandas``.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_digits

from skembedviz import EmbeddingComparisonDisplay, FastTSNE

X, y = load_digits(return_X_y=True)
blurred = X.reshape(-1, 4, 2, 4, 2).mean(axis=(2, 4)).reshape(-1, 16)
inputs = {"pixels": X, "bits": X > 8, "blurred": blurred}
panels = EmbeddingComparisonDisplay.from_inputs(
    FastTSNE(random_state=0), inputs, y, images=X, max_thumbnails=0
)

# %%
# The first line of each caption compares the inputs. The lines below it are of each map
# against its own input, and say nothing of which input is better.

print(panels.describe().round(2).to_string())

# %%
# This is the row that lost the most by blurring, with its neighbors in each form.

rows = panels.to_frame()
loss = rows["label_agreement_pixels"] - rows["label_agreement_blurred"]
panels.plot_neighbors(int(loss.argmax()), n_neighbors=8)

plt.show()
