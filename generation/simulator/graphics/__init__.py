"""Meshes, textures, and the renderer that turns them into pixels."""
