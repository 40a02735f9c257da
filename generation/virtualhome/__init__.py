"""The same recipes, filmed by VirtualHome's Unity build."""
