"""Measurements of Swashline: its speed, and its agreement with theory and the laboratory."""
