"""A video is a recipe: a short record that holds all that decides its content."""
