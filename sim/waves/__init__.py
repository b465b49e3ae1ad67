"""The sea state and its waves."""
