"""Writing frames to disk, and reading them."""
