"""The analytic sea."""
