"""
A mixed DataFrame
=================

Numbers with gaps, categories and a continuous target, through
``make_table_encoder``. The table is scikit-learn's diabetes data (Efron, Hastie,
Johnstone and Tibshirani, 2004), with some values blanked.

This example needs pandas: ``pip install pandas``.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes
from sklearn.pipeline import make_pipeline

from skembedviz import EmbeddingDisplay, FastTSNE, make_table_encoder

table, progression = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
table["sex"] = table["sex"].astype("category")
table["age"] = pd.cut(table["age"], [0, 40, 60, 100], labels=["young", "middle", "old"])
table.loc[::15, "bp"] = np.nan

table["progression"] = progression

model = make_pipeline(make_table_encoder(), FastTSNE(random_state=0))
display = EmbeddingDisplay.from_estimator(
    model, table, y="progression", name="Patients"
)

# %%
# The table itself has no distances, so the map is scored against what t-SNE
# received, as the caption says. The result goes back to pandas with the table's index.

print(display.to_frame().nsmallest(5, "trustworthiness").round(2).to_string())

# %%
# Groups are told in the table's own columns, and categories as shares.

print(display.describe("age")[["size", "sets_apart"]].to_string())

plt.show()
