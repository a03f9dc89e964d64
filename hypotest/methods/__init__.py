"""One module or folder per test: what a graph implies, and the evidence against it."""
