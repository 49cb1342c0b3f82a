"""The inputs of a map as attributes, and its drawing with the rows added to it."""

import warnings
from collections.abc import Mapping
from typing import Any, Self, cast

import numpy as np
from matplotlib.axes import Axes

from .._analysis import (
    PARENT_REGION,
    REGION,
    AddedStudy,
    Classes,
    ComputedColumn,
    Grouping,
    Study,
    free_name,
    grouping_by,
)
from .._mpl import (
    Drawing,
    MapArtists,
    Panel,
    check_dimensions,
    check_map_keywords,
    draw_map,
    scenes_below,
)
from .._neighbors import Metric
from .._scene import (
    KEEP,
    Images,
    ImageSource,
    MapOptions,
    Scene,
    View,
    map_scene,
    options_over,
    with_layers,
)
from .._utils import ColumnLike, MatrixLike, Table
from ..metrics import QualityReport
from .base import axes_to_draw_on


class MapDisplay:
    """Base of ``EmbeddingDisplay``: a study, its options, and its last drawing.

    Each input is a property. To set one makes a new study, so that whatever rested on
    the old value is computed anew.
    """

    def __init__(
        self, study: Study, images: Images, name: str | None, fit_time: float | None
    ) -> None:
        self.name = name
        self.fit_time = fit_time
        self._stored_study = study
        self._images = images  # an ImageSource from their first use, for its cache
        self._stored_options = MapOptions()
        self._added: tuple[AddedRows, ...] = ()
        self._panel: Panel | None = None  # its role, if it is drawn in a comparison
        self._drawing: Drawing | None = None
        self._drawn: tuple[View, Scene] | None = None

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self), _added=())  # they follow this map, not its copy
        return other

    @property
    def embedding(self) -> MatrixLike:
        """The coordinates."""
        return self._study.map.embedding

    @embedding.setter
    def embedding(self, value: MatrixLike) -> None:
        study = self._study
        self._stored_study = study.with_map(study.map.with_embedding(value))
        self._drop_region_names("embedding")

    @property
    def X(self) -> MatrixLike | None:
        """What the map is scored against."""
        return self._study.X

    @X.setter
    def X(self, value: MatrixLike | None) -> None:
        study = self._study
        self._stored_study = study.with_map(study.map.with_X(value))
        self._drop_region_names("X")

    @property
    def metric(self) -> Metric:
        """The metric of ``X``."""
        return self._study.metric

    @metric.setter
    def metric(self, value: Metric) -> None:
        study = self._study
        if study.fitted is not study:
            raise ValueError("Added rows have the metric of their map: set it there.")
        self._stored_study = study.with_map(study.map.with_metric(value))
        self._drop_region_names("metric")

    @property
    def report(self) -> QualityReport | None:
        """The scores of the components that are drawn; before that, as given."""
        given = self._stored_study.map.user_report
        if self._drawing is None and given is not None:
            return given.report
        return self._study.report

    @report.setter
    def report(self, value: QualityReport | None) -> None:
        study = self._study
        self._stored_study = study.with_map(study.map.with_report(value))

    @property
    def y(self) -> ColumnLike | None:
        """The labels or values."""
        return self._study.annotations.y

    @y.setter
    def y(self, value: ColumnLike | None) -> None:
        self._stored_study = self._study.with_annotations(y=value)

    @property
    def texts(self) -> ColumnLike | None:
        """The text of each row."""
        return self._study.annotations.texts

    @texts.setter
    def texts(self, value: ColumnLike | None) -> None:
        self._stored_study = self._study.with_annotations(texts=value)
        self._drop_region_names("texts")

    @property
    def data(self) -> Table | None:
        """More facts about the rows."""
        return self._study.annotations.data

    @data.setter
    def data(self, value: Table | None) -> None:
        self._stored_study = self._study.with_annotations(data=value)

    @property
    def index(self) -> ColumnLike | None:
        """The row labels."""
        return self._study.annotations.index

    @index.setter
    def index(self, value: ColumnLike | None) -> None:
        self._stored_study = self._study.with_annotations(index=value)

    @property
    def images(self) -> Images:
        """The image of each row."""
        images = self._images
        return images.given if isinstance(images, ImageSource) else images

    @images.setter
    def images(self, value: Images) -> None:
        self._images = value

    @property
    def _options(self) -> MapOptions:
        """The options of the last drawing."""
        return self._stored_options

    @property
    def _study(self) -> Study:
        """The study of the inputs as they are now, under the last options."""
        return self._stored_study.with_settings(self._options.settings)

    def _view(self, options: MapOptions | None = None) -> View:
        """Return what a scene is made from; by default with the last options."""
        if not isinstance(self._images, ImageSource | None):
            self._images = ImageSource(self._images)
        options = options or self._options
        study = self._study.with_settings(options.settings)
        return View(study, options, self.name, self.fit_time, self._images)

    def _scene(
        self, options: MapOptions | None = None, is_panel: bool = False
    ) -> Scene:
        """Return these rows alone as the options show them, or raise if they cannot."""
        view = self._view(options)
        check_map_keywords(view.options, view.study.n_samples)
        return map_scene(view, is_panel=is_panel)

    def _grouping(self, by: Any) -> Grouping:
        """Return some groups; "auto" is those named on the map, else the regions."""
        study = self._view().study
        if not (isinstance(by, str) and by == "auto"):
            return grouping_by(study, by)
        scene = self._scene(self._options.updated(highlight=None))
        # The lines of the regions tell of their parents too.
        if not isinstance(scene.groups, Classes) or scene.named_column is PARENT_REGION:
            return grouping_by(study, REGION)
        column = scene.named_column
        if isinstance(column, ComputedColumn):
            name = free_name(column.name, study.taken_names)
            return Grouping(scene.groups, column, name)
        return Grouping(scene.groups, column, scene.color_name)

    def _current_added(self) -> list["AddedRows"]:
        """Return the added rows, but for those placed on a map since replaced."""
        current = [each for each in self._added if not each._study.is_outdated]
        if len(current) < len(self._added):
            warnings.warn(
                "Rows from add are left out: they were placed before the embedding or "
                "X of this map was replaced.",
                stacklevel=4,
            )
        return current

    def _page_views(self) -> tuple[list[View], int]:
        """Return the map and the added rows on a page, and which are these rows."""
        return [each._view() for each in (self, *self._current_added())], 0

    def _own_axes(self, ax: Axes | None = None) -> Axes | None:
        """Return ``ax``, or else the axes of the last drawing if they are open."""
        return axes_to_draw_on(ax, self._drawing)

    def _plot(self, ax: Axes | None, changes: Mapping[str, Any]) -> None:
        """Draw the map and its added rows, in place of the last drawing."""
        options = self._options.updated(**changes)
        check_dimensions(ax, options)
        scene = self._scene(options, is_panel=self._panel is not None)
        if changes.get("region_names", KEEP) is KEEP and options.region_names is None:
            self._drop_region_names("n_regions or components")
        self._draw(scene, self._own_axes(ax), self._panel)

    def _drop_region_names(self, cause: str) -> None:
        """Forget a dict of names, which would now be those of other regions."""
        names = self._stored_options.region_names
        if isinstance(names, Mapping) and names:
            warnings.warn(
                f"region_names is dropped: a change of {cause} changes the regions.",
                stacklevel=3,
            )
            self._stored_options = self._stored_options.updated(region_names=None)

    def _draw(self, scene: Scene, ax: Axes | None, panel: Panel | None) -> None:
        """Draw a ``scene`` of these rows, and the added ones over it.

        All that can be refused is decided before anything is erased.
        """
        added = self._current_added()
        drawings = [each._drawing for each in (self, *self._added) if each._drawing]
        views = [each._view_over(scene.options) for each in added]
        whole = with_layers(scene, views, scenes_below(ax, drawings))
        whole = whole.turned(panel and panel.turn)
        if self._drawn is None or self._drawn[1] is not scene:
            self._erase_added(ax)
            self._draw_alone(whole, ax, panel)
            self._stored_options, self._panel = scene.options, panel
            self._drawn = self._view(), scene
        self._erase_added(self.ax_)
        for each, layer in zip(added, whole.layers, strict=True):
            each._draw_alone(layer, self.ax_, None)

    def _draw_added(self) -> None:
        """Draw the added rows anew. The map below stays, unless it is out of date."""
        ax, now = self._own_axes(), self._view()
        if ax is not None and self._drawn is not None:
            then, scene = self._drawn
            # A new cache is the mark of a study whose inputs have changed.
            if then.study.cache is now.study.cache and then[2:] == now[2:]:
                self._draw(scene, ax, self._panel)
                return
        self._plot(None, {})

    def _erase_added(self, ax: Axes | None) -> None:
        for each in reversed(self._added):
            if each._drawing and each._drawing.ax is ax:
                each._drawing.erase()

    def _draw_alone(self, scene: Scene, ax: Axes | None, panel: Panel | None) -> None:
        """Draw these rows alone, in place of their last drawing."""
        n_left_out = np.count_nonzero(np.isnan(scene.points[:, 0]))
        if self._drawing is None and n_left_out:
            warnings.warn(
                f"{n_left_out:,} of {len(scene.points):,} rows of the embedding have "
                "NaN or infinity, and are left out.",
                stacklevel=5,
            )
        self._keep(draw_map(scene, ax, replacing=self._drawing, panel=panel))

    def _keep(self, artists: MapArtists) -> None:
        """Make these the artists of this Display."""
        self._drawing = artists.drawing
        self.ax_ = artists.drawing.ax
        self.figure_ = self.ax_.figure
        self.scatter_ = artists.scatter
        self.density_ = artists.density
        self.thumbnails_ = artists.thumbnails
        self.legend_ = artists.legend
        self.colorbar_ = artists.colorbar
        self.loadings_ = artists.loadings
        self.edges_ = artists.edges
        self.gap_report_ = artists.gap_report
        self.novel_ = artists.novel
        self.caption_ = artists.caption
        self.statements_ = artists.statements
        self.tooltip_ = artists.tooltip
        self.colors_ = artists.class_colors

    def _add(self, rows: "AddedRows") -> None:
        """Draw other rows over this map, and from now on with it."""
        earlier = self._added
        self._added = (*earlier, rows)
        try:
            self._draw_added()
        except BaseException:
            self._added = earlier
            raise


class AddedRows(MapDisplay):
    """Rows on the map ``_base``. Options that they were not given follow its own."""

    _base: MapDisplay
    _own_options: Mapping[str, Any] = {}

    def _options_over(self, options: MapOptions) -> MapOptions:
        """Return the options of these rows, if their map has these."""
        target = self._base._stored_study.with_settings(options.settings).target
        inherited = options_over(options, target, self._stored_study.annotations.y)
        return inherited.updated(**self._own_options)

    @property
    def _options(self) -> MapOptions:
        return self._options_over(self._base._options)

    @property
    def _study(self) -> AddedStudy:
        study = cast(AddedStudy, self._stored_study).over(self._base._study)
        self._stored_study = study  # with what it computes on this state of the map
        return study.with_settings(self._options.settings)

    def _view(self, options: MapOptions | None = None) -> View:
        if self._study.is_outdated:
            raise ValueError(
                "These rows were added before the embedding or X of their map was "
                "replaced, so they have no place on it."
            )
        return super()._view(options)

    def _view_over(self, options: MapOptions) -> View:
        """Return what a scene is made from, if their map has these options."""
        view = self._view(self._options_over(options))
        base = self._base._view(options).study
        return view._replace(study=cast(AddedStudy, view.study).over(base))

    def _scene(
        self, options: MapOptions | None = None, is_panel: bool = False
    ) -> Scene:
        view = self._view(options)
        check_map_keywords(view.options, view.study.n_samples)
        below = self._base._options.updated(components=view.options.components)
        return map_scene(view, self._base._scene(below), is_panel)

    def _page_views(self) -> tuple[list[View], int]:
        own = self._view()
        if self not in self._base._added:  # a copy, which its map does not know
            return [self._base._view(), own], 1
        added = self._base._current_added()
        return [each._view() for each in (self._base, *added)], 1 + added.index(self)

    def _plot(self, ax: Axes | None, changes: Mapping[str, Any]) -> None:
        """Draw the rows over their map, in shared components; or on other axes."""
        changes = {name: value for name, value in changes.items() if value is not KEEP}
        options = self._options.updated(**changes)
        check_dimensions(ax, options)
        scene = self._scene(options)
        changes.pop("components", None)
        self._own_options = {**self._own_options, **changes}
        base, ax = self._base, self._own_axes(ax)
        if self not in base._added or ax not in (None, base._own_axes()):
            self._draw(scene, ax, self._panel)
        elif tuple(options.components) == tuple(base._options.components):
            base._draw_added()
        else:
            base._plot(None, {"components": options.components})
