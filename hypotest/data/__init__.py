"""Reduce each kind of source to a count table. Rows never leave this package."""
