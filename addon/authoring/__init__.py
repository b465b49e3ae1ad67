"""Making a water and dressing it."""
