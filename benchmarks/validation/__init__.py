"""Checks of the solver against exact solutions and measurements, through the public API."""
