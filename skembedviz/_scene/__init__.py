"""What a Display shows, decided before there are axes or a page to show it on."""

from .captions import (
    approximation_lines,
    novelty_line,
    region_line,
    score_lines,
    variance_labels,
)
from .coloring import Coloring, LegendEntry, Rows
from .columns import check_data, find_column, is_name
from .distortion import CurveScene, DistortionScene
from .extents import data_extent, is_within, natural_shape, padded_limits
from .features import (
    Features,
    column_spreads,
    numeric_columns,
    unusual_values,
    variance_note,
)
from .images import Images, ImageSource
from .likeness import Likeness, input_distances, pixel_distances
from .names import Contents
from .options import BUILT_IN, FOUND, KEEP, MapOptions, Options
from .page import (
    MAX_DETAILED_ROWS,
    MAX_PAGE_CELLS,
    MAX_PAGE_CHARACTERS,
    MAX_PAGE_ROWS,
    MEANINGS,
    PageScene,
    RowNeighbors,
    RowSet,
    joined_colorings,
)
from .painting import check_named, paint, paint_both
from .palettes import PALETTE, Colors, contrasting_colors, default_palette
from .recall import RecallScene
from .sampling import SAMPLE_SIZE, thinned
from .scene import Arrows, Scene
from .targets import MAX_NAMED, Classes, Target, Values, read_target
from .texts import excerpt, is_raw_text, read_texts
from .value_colors import SCORES, color_score, row_scores

__all__ = [
    "BUILT_IN",
    "FOUND",
    "KEEP",
    "MAX_DETAILED_ROWS",
    "MAX_NAMED",
    "MAX_PAGE_CELLS",
    "MAX_PAGE_CHARACTERS",
    "MAX_PAGE_ROWS",
    "MEANINGS",
    "PALETTE",
    "SAMPLE_SIZE",
    "SCORES",
    "Arrows",
    "Classes",
    "Coloring",
    "Colors",
    "Contents",
    "CurveScene",
    "DistortionScene",
    "Features",
    "ImageSource",
    "Images",
    "LegendEntry",
    "Likeness",
    "MapOptions",
    "Options",
    "PageScene",
    "RecallScene",
    "RowNeighbors",
    "RowSet",
    "Rows",
    "Scene",
    "Target",
    "Values",
    "approximation_lines",
    "check_data",
    "check_named",
    "color_score",
    "column_spreads",
    "contrasting_colors",
    "data_extent",
    "default_palette",
    "excerpt",
    "find_column",
    "input_distances",
    "is_name",
    "is_raw_text",
    "is_within",
    "joined_colorings",
    "natural_shape",
    "novelty_line",
    "numeric_columns",
    "padded_limits",
    "paint",
    "paint_both",
    "pixel_distances",
    "read_target",
    "read_texts",
    "region_line",
    "row_scores",
    "score_lines",
    "thinned",
    "unusual_values",
    "variance_labels",
    "variance_note",
]
