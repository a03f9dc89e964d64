"""From a source to a `Dataset`, in one direction.

globs finds the files. A reader gives each one's cells as a `RawTable`. levels turns each raw
column into a `Column`, and load joins those. frequencies and doubts refuse what is ambiguous.
"""
