"""Embedding plots and random projections that measure how far they hold."""

__version__ = "0.1.0"
