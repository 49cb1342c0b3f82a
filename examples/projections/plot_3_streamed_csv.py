"""
A streamed CSV
==============

A file of any length goes through in chunks. Hashing needs no vocabulary and a random
projection needs no data, so the only thing that is kept is a sample to check on.
The messages here are lines of the Python reference (Python Software Foundation).

This example needs pandas: ``pip install pandas``.
"""

import pickle
import tempfile
from pathlib import Path
from pydoc_data.topics import topics

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.feature_extraction.text import HashingVectorizer

from skembedviz import DistortionDisplay, JLCheckTransformer

lines = [
    line
    for text in topics.values()
    for line in text.splitlines()
    if len(line.split()) > 4
]
vectorizer = HashingVectorizer()
check = JLCheckTransformer(eps=0.3, max_samples=1000, random_state=0)

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "messages.csv")
    pd.DataFrame({"message": lines * 5}).to_csv(path, index=False)
    with pd.read_csv(path, chunksize=5000) as chunks:
        for chunk in chunks:
            X = vectorizer.transform(chunk["message"])
            Z = check.partial_fit(X).transform(X)
            state = pickle.dumps(check)  # enough to resume from here
            print(f"{X.shape} to {Z.shape}; the state is {len(state) / 1000:.0f} kB")

# %%
# The state does not grow with the file. The report covers a uniform sample of all
# rows so far, and is computed when it is read.

print(check.report_)
display = DistortionDisplay(check.report_, name="A sample of the stream").plot()

plt.show()
