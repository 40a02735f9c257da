"""What gets published: the dataset card and the viewer page."""
