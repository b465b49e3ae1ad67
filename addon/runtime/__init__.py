"""What runs while a file is open: playback, handlers and bakes."""
