"""The built-in simulator: from a recipe to its frames."""
