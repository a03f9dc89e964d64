"""The release and the versions of the stored formats."""

VERSION = "0.1.0"
SPEC_VERSION = 1
REPORT_VERSION = 1
