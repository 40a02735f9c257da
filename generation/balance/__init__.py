"""Measuring, planning and filtering the positions of moments."""
