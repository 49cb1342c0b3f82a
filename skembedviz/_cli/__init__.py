"""The command line. It reads files and calls the public API, and computes nothing."""

from .main import main

__all__ = ["main"]
