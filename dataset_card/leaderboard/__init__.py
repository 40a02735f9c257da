"""From submitted runs to a ranked page."""
