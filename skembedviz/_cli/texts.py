"""Texts as vectors: by their words, or by a model. Pickles may name ``split_words``."""

from typing import Any

from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

from .._analysis import Tokenizer
from .._utils import Array, slices
from .images import using_model
from .sheets import warn

FEW_TEXTS = 500  # among which a word that occurs once is kept
N_PROBED = 5000  # texts, whose words are counted to choose the steps
N_COMPONENTS = 100


def split_words(text: str) -> list[str]:
    """Return the distinct words of a text, cut as for the names of topics.

    Words end at Unicode's word boundaries, so that a vowel mark stays in its word. Of
    Chinese, Thai and other scripts without spaces, each short run of characters counts
    as one. Markup, links, numbers and English stop words are left out.

    Parameters
    ----------
    text : str
        The text.

    Returns
    -------
    list of str
        The words, in lowercase and sorted. Pass this function as the ``analyzer`` of a
        :class:`~sklearn.feature_extraction.text.TfidfVectorizer`.

    Examples
    --------
    >>> from skembedviz import split_words
    >>> split_words("The <b>river's</b> पानी, since 1970")
    ['river', 'पानी']
    """
    return sorted(term for term in Tokenizer().terms(text) if " " not in term)


def word_steps(texts: list[str], seed: int) -> list[tuple[Any, dict[str, Any]]]:
    """Return the class and the parameters of each step from texts to vectors."""
    params: dict[str, Any] = {"analyzer": split_words}
    if len(texts) > FEW_TEXTS:
        params["min_df"] = 2
    try:
        probe = texts[:: len(texts) // N_PROBED + 1]
        n_words = len(TfidfVectorizer(**params).fit(probe).vocabulary_)
    except ValueError:
        raise ValueError(
            "The texts have no words to compare them by, but for numbers and stop words. "
            "Choose another --text, or pass --model."
        ) from None
    steps: list[tuple[Any, dict[str, Any]]] = [(TfidfVectorizer, params)]
    if len(texts) > FEW_TEXTS and n_words > 2 * N_COMPONENTS:
        steps.append(
            (TruncatedSVD, {"n_components": N_COMPONENTS, "random_state": seed})
        )
    return steps


def embed_texts(sets: list[list[str]], name: str, verbose: bool) -> list[Array]:
    """Return the vectors of each set of texts, and warn of texts that are cut."""
    from sentence_transformers import SentenceTransformer

    with using_model(name, "texts"):
        model = SentenceTransformer(name)
        texts, most = [text for each in sets for text in each], model.max_seq_length
        n_cut = 0
        if most and callable(model.tokenizer):  # a static model reads any length
            for part in slices(len(texts), 1000):
                tokens = model.tokenizer(texts[part], verbose=False)["input_ids"]
                n_cut += sum(len(own) > most for own in tokens)
        if n_cut:
            warn(
                f"{n_cut:,} of {len(texts):,} texts are longer than the {most:,} tokens "
                "that the model reads. Their ends are cut off, and do not shape the map."
            )
        return [model.encode(each, show_progress_bar=verbose) for each in sets]
