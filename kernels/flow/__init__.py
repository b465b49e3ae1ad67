"""The solver's step, and what is applied between steps."""
