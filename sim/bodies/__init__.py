"""Objects that act on the water."""
