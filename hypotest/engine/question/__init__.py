"""Each graph's answer to the user's question."""
