"""From the vocabulary to a corpus of recipes, and from a recipe to its frames."""
