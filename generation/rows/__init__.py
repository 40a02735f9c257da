"""Annotation rows, and the configs that they belong to."""
