"""A row's frames, drawn or decoded, and its MP4 file."""
