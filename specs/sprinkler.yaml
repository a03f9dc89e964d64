# A fully observed network, where conditional independence does the work.
title: Why is the grass wet?
observed: [cloudy, sprinkler, rain, wet]
data:
  # Made-up counts for 2,000 days, in proportion to a network with the `textbook` graph.
  counts:
    - [no, no, no, no, 400]
    - [no, no, yes, no, 10]
    - [no, no, yes, yes, 90]
    - [no, yes, no, no, 40]
    - [no, yes, no, yes, 360]
    - [no, yes, yes, no, 1]
    - [no, yes, yes, yes, 99]
    - [yes, no, no, no, 180]
    - [yes, no, yes, no, 72]
    - [yes, no, yes, yes, 648]
    - [yes, yes, no, no, 2]
    - [yes, yes, no, yes, 18]
    - [yes, yes, yes, no, 1]
    - [yes, yes, yes, yes, 79]
hypotheses:
  textbook:
    dag: cloudy -> {sprinkler rain} -> wet
    expect: not-rejected
  rain-makes-clouds:
    # Markov equivalent to `textbook`, so no data can tell the two apart.
    dag: rain -> cloudy -> sprinkler -> wet <- rain
    expect: not-rejected
  sprinkler-on-a-timer:
    dag: cloudy -> rain -> wet <- sprinkler
    expect: rejected
