"""By their masks, can the events that the answers of `stories` depend on be seen? Near misses count too."""
