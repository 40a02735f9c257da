"""The back ends for video LLMs: `transformers`, an endpoint, or the user's function."""
