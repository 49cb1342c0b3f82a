"""
What changed since last month?
==============================

Last month's digits had no zeros. This month's have no fours, and only half the sevens.
This example needs pandas: ``pip install pandas``.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits

from skembedviz import DriftDisplay, FastTSNE

X, y = load_digits(return_X_y=True)
words = "zero one two three four five six seven eight nine"
names = np.array(words.split())[y]
draw = np.random.default_rng(0).random(len(y))
old = (draw < 0.5) & (y != 0)
new = (draw >= 0.5) & (y != 4) & ((y != 7) | (draw > 0.75))

display = DriftDisplay.from_estimator(
    FastTSNE(random_state=0), X[old], X[new], y=(names[old], names[new]), n_regions=12
)

# %%
# Both sets are on one map, so the zeros get a place of their own. Only a change beyond
# chance has a color.

columns = ["name", "n_old", "n_new", "ratio", "q_value", "change"]
print(display.describe()[columns].round(3).to_string())

plt.show()
