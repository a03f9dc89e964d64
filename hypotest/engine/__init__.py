"""Run the tests, split alpha among them, and give the verdicts."""
