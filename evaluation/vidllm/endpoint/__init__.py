"""The parts of talking to an OpenAI-compatible endpoint."""
