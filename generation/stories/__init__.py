"""Stories: from what people mean to do, to a recipe in which they do it without getting in each other's way."""
