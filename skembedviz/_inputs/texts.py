"""Texts as vectors: by their words, or by a model. Pickles may name ``split_words``."""

from .._analysis import content_words
from .._utils import Array, slices
from .images import using_model
from .sheets import warn


def split_words(text: str) -> list[str]:
    """Return the distinct words of a text, cut as for the names of topics.

    Words end at Unicode's word boundaries, so that a vowel mark stays in its word. Of
    Chinese, Thai and other scripts without spaces, each short run of characters counts
    as one. Markup, links, numbers and English stop words are left out, but for those
    that change a word's meaning, as in "not working" or "top up".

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
    >>> split_words("It isn't working")
    ['not', 'working']
    """
    return sorted(content_words(text))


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
                f"{n_cut:,} of {len(texts):,} texts are longer than the {most:,} "
                "tokens that the model reads. Their ends do not shape the map."
            )
        return [model.encode(each, show_progress_bar=verbose) for each in sets]
