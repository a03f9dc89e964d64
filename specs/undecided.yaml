# Three sensors nearly always agree, which hints at a cause of all three. But a dozen readings
# are too few to rule out a separate cause for each pair.
title: Too few readings to decide
observed: [north, east, west]
data:
  # Made-up counts: a value for each variable, then how many rows have those values.
  counts:
    - [off, off, off, 6]
    - [on, on, on, 5]
    - [on, off, on, 1]
hypotheses:
  pairwise-causes:
    dag: north <-> east <-> west <-> north
    expect: undecided
