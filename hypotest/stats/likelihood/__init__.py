"""The likelihood of a district: bounds on it from above, and fitted models from below."""
