# Figure 3 of Moritz, Reichardt and Ay. Every pair is dependent in both graphs, so no test of
# independence separates them. Three near-copies of one coin have I_2 > 0, and by Theorem 3.1
# that takes an ancestor of all three.
title: One common ancestor, or one for each pair?
observed: [Y1, Y2, Y3]
data:
  simulate: {hypothesis: common-ancestor, c: 2, rows: 5000, noise: 0.01}
hypotheses:
  common-ancestor:
    latent: [U]
    dag: U -> {Y1 Y2 Y3}
    expect: plausible
  triangle:
    # Each `<->` is a hidden cause of its own.
    dag: Y1 <-> Y2 <-> Y3 <-> Y1
    expect: rejected
