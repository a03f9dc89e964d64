"""From YAML text to a checked Problem."""
