"""The renderer that turns a scene into a web page."""

from .page import save_page, show_page

__all__ = ["save_page", "show_page"]
