"""The command line: it chooses what to map, and calls the public API."""

from .main import main

__all__ = ["main"]
