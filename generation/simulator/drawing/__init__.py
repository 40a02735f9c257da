"""From where everything is to a picture."""
