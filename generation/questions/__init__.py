"""Questions about a story, with answers that are computed from it."""
