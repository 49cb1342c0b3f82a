"""The renderer that turns a scene into a web page."""

from .hosts import make_widget, show_page
from .page import save_page

__all__ = ["make_widget", "save_page", "show_page"]
