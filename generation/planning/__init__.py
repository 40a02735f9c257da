"""From settings to rows: candidates are drawn, and those that the corpus lacks are chosen."""
