"""Detail regions."""
