"""What is warned or raised when a projection does not keep the distances."""

__all__ = ["DistortionError", "DistortionWarning"]


class DistortionWarning(UserWarning):
    """Warning that a projection distorts more pairs than allowed.

    Also given when a search passes only by keeping every dimension.

    Examples
    --------
    >>> import warnings
    >>> from sklearn.datasets import load_digits
    >>> from skembedviz import JLCheckTransformer
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     check = JLCheckTransformer(n_components=2).fit(load_digits().data)
    >>> caught[0].category.__name__
    'DistortionWarning'
    """


class DistortionError(ValueError):
    """Error for a projection that distorts more pairs than allowed.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from skembedviz import JLCheckTransformer
    >>> check = JLCheckTransformer(n_components=2, on_violation="raise")
    >>> check.fit(load_digits().data)
    Traceback (most recent call last):
    skembedviz.exceptions.DistortionError: JLProjection with 2 components ...
    """
