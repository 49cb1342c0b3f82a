"""How a map looks, decided before there are axes or a page to show it on."""

from .captions import score_lines
from .class_colors import MAX_NAMED, ClassColors
from .coloring import Coloring, LegendEntry, Rows
from .comparing import as_panel, comparison_page
from .distortion import CurveScene, DistortionScene
from .edges import Edges
from .excerpts import excerpt
from .extents import data_extent, is_within, natural_shape, padded_limits
from .facets import Facet, column_facets, split_facets
from .guests import options_over
from .images import Images, ImageSource, decode_image, joined_images
from .methods import methods_text
from .options import KEEP, MapOptions, Options
from .page import MAX_DETAILED_ROWS, PageScene, RowSet, joined_colorings
from .page_staging import (
    check_page,
    check_page_rows,
    page_scene,
    read_links,
    read_strings,
)
from .painting import check_named, paint
from .palettes import FAINT, GRAY, PALETTE, Colors, default_palette
from .recall import RecallScene
from .sampling import SAMPLE_SIZE, thinned
from .scene import ZOOM_SLACK, Scene
from .staging import rows_scene, with_layers
from .value_colors import CountColors, ValueColors
from .view import View

__all__ = [
    "FAINT",
    "GRAY",
    "KEEP",
    "MAX_DETAILED_ROWS",
    "MAX_NAMED",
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
    "check_named",
    "check_page",
    "check_page_rows",
    "column_facets",
    "comparison_page",
    "data_extent",
    "decode_image",
    "default_palette",
    "excerpt",
    "is_within",
    "joined_colorings",
    "joined_images",
    "methods_text",
    "natural_shape",
    "options_over",
    "padded_limits",
    "page_scene",
    "paint",
    "read_links",
    "read_strings",
    "rows_scene",
    "score_lines",
    "split_facets",
    "thinned",
    "with_layers",
]
