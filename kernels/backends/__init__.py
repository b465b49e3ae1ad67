"""The two ways of running a kernel. Importing this package imports no compiler."""
