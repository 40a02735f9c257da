"""The cards that describe a corpus, or a set of its videos, to `datasets` and to people."""
