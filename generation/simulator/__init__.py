"""The built-in simulator: from a recipe to its frames."""

LOOK = 1
"""Raised whenever any pixel changes. Corpora and runs record it."""
