"""The test of Finner's inequality."""
