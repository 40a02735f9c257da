"""The commands that make and publish. Each parses, calls one public function, and prints."""
