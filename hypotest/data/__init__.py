"""From a source to a `Dataset`, in one direction.

- `globs` finds the files, and the columns in their folders' names.
- `readers` give each file's cells as a `RawTable`. A new format is a subclass of `Reader` there.
- `levels`, with `cells` for untyped text, turns each raw column into a `Column`.
- `part` holds one file's columns and frequencies, or finds the line of each fault.
- `design` gives each row's weight and cluster, and `design_columns` any sign of undeclared ones.
- `load` joins the parts, once `frequencies` and `doubts` find nothing ambiguous.

A message that quotes the data names that piece as `private`, which keeps it out of reports.
"""
