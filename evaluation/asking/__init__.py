"""What a model is asked, and what the evaluator asks of a model."""
