"""Helpers that know nothing of projections, scores or figures."""
