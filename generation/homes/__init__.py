"""The built-in homes: their floor plans, and the places and routes in them."""
