"""Operators, panels and gizmos."""
