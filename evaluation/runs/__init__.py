"""What a run is about, and the folder that keeps it."""
