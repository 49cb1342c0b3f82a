"""Fashion-MNIST (Zalando Research) and WordNet (Princeton), from a local folder.

And clustering problems with known answers, from a folder of the user's own.
"""

import gzip
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

# fmt: off
FASHION_CLASSES = [
    "T-shirt/top", "Trouser", "Pullover", "Dress", "Coat",
    "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot",
]
# fmt: on
SENTENCE_MODEL = "Xenova/all-MiniLM-L6-v2"  # all-MiniLM-L6-v2 as ONNX


@Memory(Path(tempfile.gettempdir(), "skembedviz-benchmarks"), verbose=0).cache
def sentence_vectors(texts):
    """Return 384 float32 numbers for each text, from a model on huggingface.co."""
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    model = InferenceSession(hf_hub_download(SENTENCE_MODEL, "onnx/model.onnx"))
    tokenizer = Tokenizer.from_file(hf_hub_download(SENTENCE_MODEL, "tokenizer.json"))
    tokenizer.enable_padding()
    vectors = np.empty((len(texts), 384), dtype=np.float32)
    by_length = np.argsort([len(text) for text in texts])  # for the least padding
    for rows in np.array_split(by_length, len(texts) // 64 + 1):
        batch = tokenizer.encode_batch([texts[row] for row in rows])
        ids = np.array([each.ids for each in batch])
        mask = np.array([each.attention_mask for each in batch])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        vectors[rows] = (model.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
    return normalize(vectors)


class Datasets:
    """The files of Debian's two packages, as they lie below ``/usr/share``."""

    def __init__(self, folder, shapes_folder=None, tables_folder=None):
        self.folder = Path(folder)
        self.shapes_folder = Path(shapes_folder or folder)
        self.tables_folder = Path(tables_folder or folder)

    def table(self, name):
        """Return a public table that the user has downloaded."""
        if not (path := self.tables_folder / f"{name}.csv").exists():
            raise SystemExit(f"There is no {path}; see --tables.")
        return pd.read_csv(path)

    def shapes(self):
        """Yield the name, the rows and the accepted answers of each problem."""
        patterns = "*.csv", "*.csv.gz"
        paths = sorted(p for each in patterns for p in self.shapes_folder.glob(each))
        if not paths:
            raise SystemExit(f"{self.shapes_folder} has no CSV file; see --shapes.")
        for path in paths:
            table = pd.read_csv(path)
            X, answers = (table.filter(regex=f"^{name}") for name in ("x", "truth"))
            if X.empty or answers.empty:
                raise SystemExit(f"{path} needs the columns x0, x1, ... and truth0.")
            yield path.name.partition(".csv")[0], X.to_numpy(), answers.to_numpy().T

    def _path(self, name, package):
        for inner in ("", "datasets/fashion-mnist", "fashion-mnist", "wordnet"):
            if (path := self.folder / inner / name).exists():
                return path
        raise SystemExit(f"{name} is not in {self.folder}; it comes with {package}.")

    def _idx(self, kind, header):
        paths = [
            self._path(f"{part}-{kind}-ubyte.gz", "dataset-fashion-mnist")
            for part in ("train", "t10k")
        ]
        raw = b"".join(gzip.decompress(p.read_bytes())[header:] for p in paths)
        return np.frombuffer(raw, dtype=np.uint8)

    def images(self, n=70_000):
        return self._idx("images-idx3", 16).reshape(-1, 28, 28)[:n]

    def labels(self, n=70_000):
        return self._idx("labels-idx1", 8)[:n]

    def pixels(self, n=70_000):
        return self.images(n).reshape(n, -1) / 255.0

    def pca50(self, n=70_000):
        return PCA(50, random_state=0).fit_transform(self.pixels(n))

    def shifted_pca50(self, n):
        """Return ``n`` images, each moved by up to 2 pixels, in 50 principal axes."""
        padded = np.pad(self.images(), ((0, 0), (2, 2), (2, 2)))
        shifts = np.random.default_rng(0).permutation(
            np.indices((5, 5)).reshape(2, -1).T
        )
        copies = [
            padded[:, y : y + 28, x : x + 28] for y, x in shifts[: -(-n // 70_000)]
        ]
        pca = PCA(50).fit(np.vstack([c[::15].reshape(-1, 784) for c in copies]) / 255)
        return np.vstack([pca.transform(c.reshape(-1, 784) / 255) for c in copies])[:n]

    def _nouns(self, n):
        """Return the lines of all nouns, or of ``n`` random ones."""
        lines = self._path("data.noun", "wordnet-base").read_text().splitlines()
        lines = [line for line in lines if line[0] != " "]
        return [lines[i] for i in np.random.default_rng(0).permutation(len(lines))[:n]]

    def glosses(self, n=None):
        """Return the definitions of all nouns, or of ``n`` random ones."""
        return [line.partition("|")[2].strip() for line in self._nouns(n)]

    def topics(self, n=None):
        """Return which of WordNet's 26 files of nouns each of those is in."""
        return np.array([int(line.split()[1]) for line in self._nouns(n)])

    def tfidf(self, n):
        return TfidfVectorizer().fit_transform(self.glosses(n))
