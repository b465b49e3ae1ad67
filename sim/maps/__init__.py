"""Elevation files, and the terrain that is made from them."""
