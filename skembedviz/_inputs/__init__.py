"""Files as tables, and texts and images as vectors.

A file is first read as a ``Sheet`` of cells, as they are written. ``Tables`` then finds
one type for each column, and keeps the cells, which the command's outputs repeat.
"""

from .formats import read_array, read_sheet
from .images import SIDE, embed_images
from .parquet import write_parquet
from .sheets import Format, Sheet, warn
from .tables import Tables, read_table
from .texts import embed_texts, split_words
from .values import DATES, LISTS, NUMBERS, TEXT, objects

__all__ = [
    "DATES",
    "LISTS",
    "NUMBERS",
    "SIDE",
    "TEXT",
    "Format",
    "Sheet",
    "Tables",
    "embed_images",
    "embed_texts",
    "objects",
    "read_array",
    "read_sheet",
    "read_table",
    "split_words",
    "warn",
    "write_parquet",
]
