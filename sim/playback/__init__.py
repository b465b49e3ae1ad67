"""A scene's water, frame by frame."""
