"""The last step: words for verdicts that are already decided."""
