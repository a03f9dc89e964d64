"""Sizes past which input is refused. docs/reference/limits.md lists them for users."""

FILE_BYTES = 2 * 1024 * 1024
LINE_BYTES = 2_000_000
NESTING = 32
NODES = 10_000
EDGES = 100_000
HYPOTHESES = 1_000
OBSERVED = 200
LEVELS = 100
# Enough spellings for the most levels allowed, and few enough to refuse an ID column at once.
SPELLINGS = 50 * LEVELS
# With `type: nominal`. Past `LEVELS`, only the approximate test tells them apart.
NOMINAL_LEVELS = 100_000
HEADER_ROWS = 20
# The variables of a graph, times one more than its longest lag.
LAGGED_VARIABLES = 400
# Of a file's unused columns, which are read to look for dependent rows.
UNUSED_CELLS = 50_000_000
RESAMPLES = 100_000
ANCESTOR_VARIABLES = 20
# Observed variables under the rank test, whose memory grows with their fourth power.
RANK_VARIABLES = 120
THREADS = 256
C_VALUES = 1_000
# Counts pass through doubles, which hold whole numbers exactly up to 9e15.
ROWS = 10**15
SIMULATED_ROWS = 10**7
# No report names a level, or a combination of values, that fewer rows have.
FEWEST_NAMED_ROWS = 5
# The rows on which a table is first looked over.
PREVIEW_ROWS = 1000
# A numeric variable with more distinct values than this is continuous.
DISCRETE_VALUES = 12
