"""Measuring and filtering the positions of moments."""
