"""Writes a water for other programs."""
