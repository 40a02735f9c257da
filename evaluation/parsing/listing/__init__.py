"""Reading an answer as the list of every time that fits its query, which may be empty."""
