"""Other people's annotation files, read as they are published."""
