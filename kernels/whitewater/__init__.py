"""Water that leaves the height field."""
