"""From annotations and predictions to scores."""
