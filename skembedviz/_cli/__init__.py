"""The command line: it reads files, and calls the public API.

``read_table``, ``embed_images`` and ``split_words`` are public, so that the Python that
it prints can do the same. The package loads them from their modules on first use.
"""

from .main import main

__all__ = ["main"]
