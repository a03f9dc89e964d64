"""One reader for each graph format, and the checks that make a `Dag` of what they read."""
