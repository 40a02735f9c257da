"""Plumbing that knows nothing of videos: errors, files, the console, the Hub, and work in parallel."""
