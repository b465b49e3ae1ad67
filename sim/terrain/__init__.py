"""From triangles to a seabed."""
