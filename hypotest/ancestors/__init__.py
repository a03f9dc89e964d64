"""The exact posterior probability that one variable is an ancestor of another."""
