"""
A mixed DataFrame
=================

Numbers with gaps, categories and a continuous target, through a
``ColumnTransformer``. The table is scikit-learn's diabetes data (Efron, Hastie,
Johnstone and Tibshirani, 2004), with some values blanked.

This example needs pandas: ``pip install pandas``.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import load_diabetes
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from skembedviz import EmbeddingDisplay, FastTSNE

table, progression = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
table["sex"] = table["sex"].astype("category")
table["age"] = pd.cut(table["age"], [0, 40, 60, 100], labels=["young", "middle", "old"])
table.loc[::15, "bp"] = np.nan

columns = make_column_transformer(
    (
        make_pipeline(SimpleImputer(), StandardScaler()),
        make_column_selector(dtype_include="number"),
    ),
    (OneHotEncoder(), ["sex", "age"]),
)
display = EmbeddingDisplay.from_estimator(
    make_pipeline(columns, FastTSNE(random_state=0)),
    table,
    progression.rename("disease progression"),
    name="Patients",
)

# %%
# The table itself has no distances, so the map is scored against what t-SNE
# received, as the title says. The result goes back to pandas with the table's index.

print(display.to_frame().nsmallest(5, "trustworthiness").round(2).to_string())

plt.show()
