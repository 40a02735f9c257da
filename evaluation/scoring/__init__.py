"""From predictions to scores, with their intervals and blind baselines."""
