"""What this release is, as corpora and runs record it."""

from importlib.metadata import version

__version__ = version("svlta")

LOOK = 2
"""Raised whenever a pixel of the built-in simulator changes."""
