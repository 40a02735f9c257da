"""Asking video LLMs: prompts, model back ends, and reading their answers."""
