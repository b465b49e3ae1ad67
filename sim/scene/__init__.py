"""A scene's water as plain data."""
