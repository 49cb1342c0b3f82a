"""How a map looks, decided before there are axes or a page to show it on."""

from .captions import caption_lines, figure_lines
from .charts import CurveScene, DistortionScene, RecallScene
from .class_colors import MAX_NAMED, ClassColors
from .coloring import Coloring, LegendEntry, Rows
from .colors import check_named, color_target
from .comparison import as_panel, comparison_page, lettered
from .facets import Facet, column_facets, split_facets
from .geometry import (
    SAMPLE_SIZE,
    Edges,
    data_extent,
    is_within,
    natural_shape,
    padded_limits,
    representative_rows,
)
from .images import Images, ImageSource, joined_images
from .map_scene import map_scene, with_layers
from .options import KEEP, MapOptions, Options
from .overlay import options_over
from .page import (
    MAX_DETAILED_ROWS,
    MAX_PAGE_CELLS,
    FindingsChoice,
    PageScene,
    check_findings,
    check_page,
    check_page_rows,
    page_scene,
    read_links,
    read_strings,
)
from .page_columns import RowSet, joined_colorings
from .palettes import FAINT, GRAY, PALETTE, Colors, default_palette
from .scene import ZOOM_SLACK, Scene, View
from .value_colors import CountColors, ValueColors

__all__ = [
    "FAINT",
    "GRAY",
    "KEEP",
    "MAX_DETAILED_ROWS",
    "MAX_NAMED",
    "MAX_PAGE_CELLS",
    "PALETTE",
    "SAMPLE_SIZE",
    "ZOOM_SLACK",
    "ClassColors",
    "Coloring",
    "Colors",
    "CountColors",
    "CurveScene",
    "DistortionScene",
    "Edges",
    "Facet",
    "FindingsChoice",
    "ImageSource",
    "Images",
    "LegendEntry",
    "MapOptions",
    "Options",
    "PageScene",
    "RecallScene",
    "RowSet",
    "Rows",
    "Scene",
    "ValueColors",
    "View",
    "as_panel",
    "caption_lines",
    "check_findings",
    "check_named",
    "check_page",
    "check_page_rows",
    "color_target",
    "column_facets",
    "comparison_page",
    "data_extent",
    "default_palette",
    "figure_lines",
    "is_within",
    "joined_colorings",
    "joined_images",
    "lettered",
    "map_scene",
    "natural_shape",
    "options_over",
    "padded_limits",
    "page_scene",
    "read_links",
    "read_strings",
    "representative_rows",
    "split_facets",
    "with_layers",
]
