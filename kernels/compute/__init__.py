"""The kernel language, its typed arrays, and the two backends. Importing it imports no compiler."""
