"""Each format renders the same result with the same sentences."""
