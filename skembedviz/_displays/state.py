"""What changes over the life of a map: its inputs, its options and its drawing.

An ``EmbeddingDisplay`` is the public face of one ``MapState``. The state of added rows
is one of the ``layers`` of their map's, which redraws them with itself.
"""

import copy
import dataclasses
import warnings
from collections.abc import Mapping
from typing import Any, Self, cast

import numpy as np
from matplotlib.axes import Axes

from .._analysis import Classes, Study, groups_by
from .._mpl import (
    Drawing,
    MapArtists,
    Panel,
    check_dimensions,
    check_map_keywords,
    draw_map,
    scenes_below,
)
from .._scene import (
    KEEP,
    Images,
    ImageSource,
    MapOptions,
    Scene,
    View,
    options_over,
    rows_scene,
    with_layers,
)
from .base import axes_to_draw_on


class MapState:
    """A study, how it is to be shown, and what was last drawn of it."""

    def __init__(
        self,
        study: Study,
        options: MapOptions,
        *,
        name: str | None = None,
        fit_time: float | None = None,
        images: Images | ImageSource = None,
    ) -> None:
        self._study = study
        self._options = options
        self.name = name
        self.fit_time = fit_time
        self._images = images  # an ImageSource from their first use, for its cache
        self.layers: list[AddedState] = []
        self.panel: Panel | None = None  # its role, if it is drawn in a comparison
        self.artists: MapArtists | None = None
        self._drawn_scene: Scene | None = None  # while no input has changed since

    @property
    def study(self) -> Study:
        """The study of the inputs as they are now."""
        return self._study

    @property
    def options(self) -> MapOptions:
        """The options of the last drawing."""
        return self._options

    @property
    def drawing(self) -> Drawing | None:
        """The last drawing."""
        return self.artists and self.artists.drawing

    @property
    def map_state(self) -> "MapState":
        """The state of the fitted rows, which is this one unless these were added."""
        return self

    def without_layers(self) -> Self:
        """Return a state of the same rows, options and drawing."""
        other = copy.copy(self)
        other.layers = []
        return other

    def forget_drawing(self) -> None:
        """Leave the last drawing as it is from now on."""
        self.artists = self._drawn_scene = None

    def read(self, name: str) -> Any:
        """Return one of the parameters of the Display."""
        if name in ("name", "fit_time"):
            return getattr(self, name)
        if name == "images":
            images = self._images
            return images.given if isinstance(images, ImageSource) else images
        if name == "report":
            return self.study.map.report(self.options.components)
        if name == "embedding":
            return self.study.map.embedding
        return getattr(self.study, "given_texts" if name == "texts" else name)

    def change(self, name: str, value: Any) -> None:
        """Set one of the parameters of the Display."""
        self._drawn_scene = None
        if name in ("name", "fit_time"):
            setattr(self, name, value)
        elif name == "images":
            self._images = value
        else:
            self._study = self.study.changed(name, value)
        if name in ("embedding", "X", "metric", "texts"):
            self._drop_names(name)

    def follow(self, lead: Study | None) -> None:
        """Show the regions of another study of the same rows; with None, its own."""
        if self._study.lead is not lead:
            self._study = dataclasses.replace(self._study, lead=lead)

    def view(self, options: MapOptions | None = None) -> View:
        """Return what a scene is made from; by default with the last options."""
        if not isinstance(self._images, ImageSource | None):
            self._images = ImageSource(self._images)
        options = options or self.options
        return View(self.study, options, self.name, self.fit_time, self._images)

    def shown_layers(self) -> list["AddedState"]:
        """Return the layers but those that were placed on a map since replaced."""
        shown = [layer for layer in self.layers if not layer.is_stranded()]
        if len(shown) < len(self.layers):
            warnings.warn(
                "Rows from add are left out: they were placed before the embedding or "
                "X of this map was replaced.",
                stacklevel=4,
            )
        return shown

    def page_views(self) -> tuple[list[View], int]:
        """Return the map and the added rows on a page, and which are these rows."""
        return [each.view() for each in (self, *self.shown_layers())], 0

    def scene(self, options: MapOptions | None = None, is_panel: bool = False) -> Scene:
        """Return these rows alone as the options show them, or raise if they cannot."""
        view = self.view(options)
        check_map_keywords(view.options, self.study.n_samples)
        return rows_scene(view, is_panel=is_panel)

    def named_groups(self) -> tuple[Classes, str]:
        """Return the groups that are named on the map, else the regions; and which."""
        scene = self.scene(self.options.updated(highlight=None))
        if isinstance(scene.groups, Classes):
            return scene.groups, scene.grouping
        return groups_by(self.study, self.options.reading, "region")

    def own_axes(self, ax: Axes | None = None) -> Axes | None:
        """Return ``ax``, or else the axes of the last drawing if they are open."""
        return axes_to_draw_on(ax, self.drawing)

    def _drawings(self) -> list[Drawing]:
        return [each.drawing for each in (self, *self.layers) if each.drawing]

    def plot(self, ax: Axes | None, changes: Mapping[str, Any]) -> None:
        """Draw the map and its added rows, in place of the last drawing."""
        options = self.options.updated(**changes)
        check_dimensions(ax, options)
        scene = self.scene(options, is_panel=self.panel is not None)
        if changes.get("region_names", KEEP) is KEEP and options.region_names is None:
            self._drop_names("n_regions or components")
        self.draw(scene, self.own_axes(ax), self.panel)

    def _drop_names(self, cause: str) -> None:
        """Forget a dict of names, which would now be those of other regions."""
        if (
            isinstance(self._options.region_names, Mapping)
            and self._options.region_names
        ):
            warnings.warn(
                f"region_names is dropped: with a change of {cause}, the regions are "
                "other ones.",
                stacklevel=4,
            )
            self._options = self._options.updated(region_names=None)

    def draw(self, scene: Scene, ax: Axes | None, panel: Panel | None) -> None:
        """Draw a ``scene`` of this state, and its added rows over it.

        All that can be refused is decided before anything is erased.
        """
        layers = self.shown_layers()
        views = [layer.view_over(scene.options) for layer in layers]
        whole = with_layers(scene, views, scenes_below(ax, self._drawings()))
        whole = whole.turned(panel and panel.turn)
        if self._drawn_scene is not scene:
            self._erase_layers(ax)
            self.draw_alone(whole, ax, panel)
            self._options = scene.options
            self.panel = panel
            self._drawn_scene = scene
        ax = cast(Drawing, self.drawing).ax
        self._erase_layers(ax)
        for layer, layer_scene in zip(layers, whole.layers, strict=True):
            layer.draw_alone(layer_scene, ax, None)

    def draw_layers(self) -> None:
        """Draw the added rows anew. The map below stays, unless it is out of date."""
        ax = self.own_axes()
        if ax is None or self._drawn_scene is None:
            self.plot(None, {})
        else:
            self.draw(self._drawn_scene, ax, self.panel)

    def _erase_layers(self, ax: Axes | None) -> None:
        for layer in reversed(self.layers):
            if layer.drawing and layer.drawing.ax is ax:
                layer.drawing.erase()

    def draw_alone(self, scene: Scene, ax: Axes | None, panel: Panel | None) -> None:
        """Draw these rows alone, in place of their last drawing."""
        n_left_out = np.count_nonzero(np.isnan(scene.points[:, 0]))
        if self.artists is None and n_left_out:
            warnings.warn(
                f"{n_left_out:,} of {len(scene.points):,} rows of the embedding have "
                "NaN or infinity, and are left out.",
                stacklevel=5,
            )
        self.artists = draw_map(scene, ax, replacing=self.drawing, panel=panel)

    def add(
        self, study: Study, name: str | None, images: ImageSource | None
    ) -> "AddedState":
        """Draw the rows of another study as a new layer, and return its state."""
        layer = AddedState(study, self, name, images)
        self.layers.append(layer)
        try:
            self.draw_layers()
        except BaseException:
            self.layers.remove(layer)
            raise
        return layer


class AddedState(MapState):
    """Rows on the map ``base``. Options that they were not given follow its own."""

    def __init__(
        self, study: Study, base: MapState, name: str | None, images: ImageSource | None
    ) -> None:
        super().__init__(study, MapOptions(), name=name, images=images)
        self.base = base
        self._base_options: MapOptions | None = None  # that the study was last told of
        self.own_options: dict[str, Any] = {}

    def options_over(self, options: MapOptions) -> MapOptions:
        """Return the options of these rows, if their map has these."""
        target = self.base.study.target(options.reading)
        return options_over(options, target, self.study.y).updated(**self.own_options)

    @property
    def options(self) -> MapOptions:
        return self.options_over(self.base.options)

    @property
    def map_state(self) -> MapState:
        return self.base

    @property
    def study(self) -> Study:
        base, options = self.base.study, self.base.options
        if self._study.base is not base or self._base_options is not options:
            self._study = self._study.over(base, options.reading)
            self._base_options = options
        return self._study

    def view_over(self, options: MapOptions) -> View:
        """Return what a scene is made from, if their map has these options."""
        view = self.view(self.options_over(options))
        if options is self.base.options:
            return view
        return view._replace(study=view.study.over(self.base.study, options.reading))

    def is_stranded(self) -> bool:
        """Tell whether the rows are where a map put them that has been replaced."""
        return self.base.study.chain is None and self.study.chain is not None

    def change(self, name: str, value: Any) -> None:
        if name == "metric":
            raise ValueError("Added rows have the metric of their map: set it there.")
        super().change(name, value)

    def view(self, options: MapOptions | None = None) -> View:
        if self.is_stranded():
            raise ValueError(
                "These rows were added before the embedding or X of their map was "
                "replaced, so they have no place on it."
            )
        return super().view(options)

    def page_views(self) -> tuple[list[View], int]:
        own = self.view()
        if self not in self.base.layers:
            return [self.base.view(), own], 1
        views = self.base.page_views()[0]
        return views, [view.study for view in views].index(own.study)

    def scene(self, options: MapOptions | None = None, is_panel: bool = False) -> Scene:
        view = self.view(options)
        check_map_keywords(view.options, self.study.n_samples)
        components = view.options.components
        base = self.base.scene(self.base.options.updated(components=components))
        return rows_scene(view, base, is_panel)

    def plot(self, ax: Axes | None, changes: Mapping[str, Any]) -> None:
        """Draw the rows over their map, in shared components; or on other axes."""
        changes = {name: value for name, value in changes.items() if value is not KEEP}
        options = self.options.updated(**changes)
        check_dimensions(ax, options)
        scene = self.scene(options)
        changes.pop("components", None)
        self.own_options = self.own_options | changes
        base = self.base
        ax = self.own_axes(ax)
        if self not in base.layers or ax not in (None, base.own_axes()):
            self.draw(scene, ax, self.panel)
        elif tuple(options.components) == tuple(base.options.components):
            base.draw_layers()
        else:
            base.plot(None, {"components": options.components})
