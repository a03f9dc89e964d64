"""The covariance test."""
