"""The renderer that turns a scene into a web page."""

from .page import check_page_size, save_page

__all__ = ["check_page_size", "save_page"]
