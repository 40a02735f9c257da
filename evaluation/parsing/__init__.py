"""From a model's words to a span."""
