"""Test causal DAGs against data."""
