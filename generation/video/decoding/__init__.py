"""Frames from video files."""
