"""What a Display shows, decided before there are axes or a page to show it on."""

from .captions import score_lines, variance_labels
from .coloring import Coloring, LegendEntry, Rows
from .distortion import CurveScene, DistortionScene
from .extents import data_extent, is_within, natural_shape, padded_limits
from .images import Images, ImageSource
from .label_arrays import as_column, as_supervision, exact_array
from .options import KEEP, MapOptions, Options
from .palettes import PALETTE, Colors
from .sampling import SAMPLE_SIZE, thinned
from .scene import Scene, read_colors, score_colors
from .targets import FEW_CLASSES, Classes, Target
from .value_colors import SCORES, row_scores

__all__ = [
    "FEW_CLASSES",
    "KEEP",
    "PALETTE",
    "SAMPLE_SIZE",
    "SCORES",
    "Classes",
    "Coloring",
    "Colors",
    "CurveScene",
    "DistortionScene",
    "ImageSource",
    "Images",
    "LegendEntry",
    "MapOptions",
    "Options",
    "Rows",
    "Scene",
    "Target",
    "as_column",
    "as_supervision",
    "data_extent",
    "exact_array",
    "is_within",
    "natural_shape",
    "padded_limits",
    "read_colors",
    "row_scores",
    "score_colors",
    "score_lines",
    "thinned",
    "variance_labels",
]
