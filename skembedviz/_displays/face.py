"""The attributes of an ``EmbeddingDisplay``, which show and change its state."""

from typing import Any, Self, TypeVar

from sklearn.base import BaseEstimator

from .._analysis import Scoring, embedding_study
from .._scene import MapOptions
from .state import MapState

PARAMETERS = (
    *("embedding", "y", "images", "texts", "data", "name", "fit_time", "report"),
    *("X", "metric", "index"),
)
# The fields of ``MapArtists``, by the attribute that shows each.
ARTISTS = {
    "scatter_": "scatter",
    "density_": "density",
    "thumbnails_": "thumbnails",
    "legend_": "legend",
    "colorbar_": "colorbar",
    "loadings_": "loadings",
    "edges_": "edges",
    "gap_report_": "gap_report",
    "novel_": "novel",
    "caption_": "caption",
    "tooltip_": "tooltip",
    "colors_": "class_colors",
}


class MapFace:
    """Holds plain attributes until they are first used, and from then on a state."""

    estimator_: BaseEstimator
    _state: MapState | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        if name in PARAMETERS and self._state is not None:
            self._state.change(name, value)
        else:
            super().__setattr__(name, value)

    def __getattr__(self, name: str) -> Any:
        state = self._state
        if state is not None and name in PARAMETERS:
            return state.read(name)
        if state is not None and state.artists is not None:
            if name in ARTISTS:
                return getattr(state.artists, ARTISTS[name])
            if name in ("ax_", "figure_"):
                ax = state.artists.drawing.ax
                return ax if name == "ax_" else ax.figure
        return object.__getattribute__(self, name)  # which raises the usual error

    def __dir__(self) -> list[str]:
        is_drawn = self._state is not None and self._state.artists is not None
        artists = [*ARTISTS, "ax_", "figure_"] if is_drawn else []
        return sorted({*super().__dir__(), *PARAMETERS, *artists})

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self), _state=state_of(self).without_layers())
        return other


FaceT = TypeVar("FaceT", bound=MapFace)


def _attach(display: MapFace, state: MapState) -> None:
    for name in PARAMETERS:
        vars(display).pop(name, None)
    display._state = state


def state_of(display: MapFace) -> MapState:
    """Return the state of a Display, made from its attributes if it has none yet."""
    if display._state is not None:
        return display._state
    study = embedding_study(
        display.embedding,
        display.y,
        X=display.X,
        metric=display.metric,
        texts=display.texts,
        data=display.data,
        index=display.index,
        scoring=Scoring(),
    )
    state = MapState(
        study.changed("report", display.report),
        MapOptions(),
        name=display.name,
        fit_time=display.fit_time,
        images=display.images,
    )
    _attach(display, state)
    return state


def display_of(
    cls: type[FaceT], state: MapState, estimator: BaseEstimator | None = None
) -> FaceT:
    """Return a Display of this class that shows ``state``."""
    display = cls(**{name: state.read(name) for name in PARAMETERS if name != "report"})
    _attach(display, state)
    if estimator is not None:
        display.estimator_ = estimator
    return display
