"""The fewest edits after which a rejected graph stands."""
