"""Waves that curl."""
