"""Grounding models: features, the six models, one trainer, and the shift and adaptation tasks."""
