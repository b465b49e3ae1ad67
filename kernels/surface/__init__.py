"""Drawing a frame, and packing it for a bake."""
