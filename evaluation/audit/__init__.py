"""How guessable a dataset is."""
