"""The commands that score, train and audit. Each parses, calls one public function, and prints."""
