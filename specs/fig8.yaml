# Figure 8 of Moritz, Reichardt and Ay. The edges are a reconstruction: they fit the figure's
# five observed nodes, its text (no ancestor of three) and its bounds of 2 bits and 1 bit.
# In both graphs a cause reaches at most two variables, so Theorem 3.1 cannot tell them apart.
# Theorem 4.3 can: the data has I_1 = 1.52 bits, which only `a` allows.
title: Figure 8, two graphs that Theorem 3.1 cannot separate
observed: [X2, X3, X7, X8, X9]
latent: [U, V, W]
c: [1, 2]
data:
  simulate: {hypothesis: a, c: 1, rows: 5000, noise: 0.02}
hypotheses:
  a:
    dag: |
      U -> {X2 X3}
      V -> {X7 X8}
      W -> {X8 X9}
    expect: plausible
  b:
    dag: |
      U -> {X2 X3}
      V -> {X3 X7}
      X8
      X9
    expect: rejected
