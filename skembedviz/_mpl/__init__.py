"""The renderer that turns a scene into matplotlib artists."""

from .contact_sheet import Card, draw_pairs, draw_samples, draw_strips
from .distortion import DistortionOptions, draw_distortion
from .distortion_curve import CurveOptions, draw_curve
from .drawing import Drawing, check_axes, check_dimensions
from .footprint import scenes_below
from .keywords import check_map_keywords
from .map import MapArtists, Panel, draw_map
from .panels import check_panel_axes, draw_facets, new_panel_axes, top_right
from .recall import RecallOptions, draw_recall

__all__ = [
    "Card",
    "CurveOptions",
    "DistortionOptions",
    "Drawing",
    "MapArtists",
    "Panel",
    "RecallOptions",
    "check_axes",
    "check_dimensions",
    "check_map_keywords",
    "check_panel_axes",
    "draw_curve",
    "draw_distortion",
    "draw_facets",
    "draw_map",
    "draw_pairs",
    "draw_recall",
    "draw_samples",
    "draw_strips",
    "new_panel_axes",
    "scenes_below",
    "top_right",
]
