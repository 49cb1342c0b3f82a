"""Random projections, and checking a projection on the user's own rows."""

from .check import JLCheckTransformer
from .projection import JLProjection

__all__ = ["JLCheckTransformer", "JLProjection"]
