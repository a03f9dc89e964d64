"""Estimates and tail bounds on a count table."""
