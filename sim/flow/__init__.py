"""The solver, stepped through time."""
