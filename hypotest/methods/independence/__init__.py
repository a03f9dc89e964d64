"""Conditional independence of each pair that observed variables can d-separate."""
