"""The renderer that turns a scene into matplotlib artists."""

from .caption import match_captions
from .charts import (
    CurveOptions,
    DistortionOptions,
    RecallOptions,
    draw_curve,
    draw_distortion,
    draw_recall,
)
from .contact_sheet import Card, draw_pairs, draw_samples, draw_strips
from .drawing import Drawing, check_axes, check_dimensions, check_map_keywords
from .footprint import scenes_below
from .map import MapArtists, Panel, draw_map
from .panels import check_panel_axes, draw_facets, new_panel_axes, top_right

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
    "match_captions",
    "new_panel_axes",
    "scenes_below",
    "top_right",
]
