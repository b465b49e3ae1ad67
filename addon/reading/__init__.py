"""From Blender to a `Setup`."""
