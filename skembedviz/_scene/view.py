"""What a scene is made from."""

from typing import NamedTuple

from .._analysis import Study
from .images import ImageSource
from .options import MapOptions


class View(NamedTuple):
    """One set of rows at one time: what is known of them, and how to show them."""

    study: Study
    options: MapOptions
    title: str | None = None
    fit_time: float | None = None
    images: ImageSource | None = None
