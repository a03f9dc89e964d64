# Smokers seen in 1971 and again in 1982; data/README.md has the columns and the credit.
# Age, weight and the smoking history are tested on their exact values.
title: Does quitting smoking change weight?
data:
  file: data/nhefs.csv
  missing: drop  # 63 people were not weighed in 1982
question: {exposure: qsmk, outcome: wt82_71}
tiers:
  - [sex, race, age]
  - [education, smokeintensity, smokeyrs, exercise, active, wt71]
  - qsmk
  - wt82_71
latent: [Background]
hypotheses:
  textbook:
    # The usual drawing has no edges among the confounders, which claims that they are unrelated.
    dag: |
      {sex race age education smokeintensity smokeyrs exercise active wt71} -> {qsmk wt82_71}
      qsmk -> wt82_71
    expect: rejected
  quitting-has-no-effect:
    dag: |
      Background -> {sex race age education smokeintensity smokeyrs exercise active wt71}
      {sex race age education smokeintensity smokeyrs exercise active wt71} -> {qsmk wt82_71}
    expect: rejected
  habits-act-through-quitting:
    dag: |
      Background -> {sex race age education smokeintensity smokeyrs exercise active wt71}
      {sex race age education smokeintensity smokeyrs exercise active wt71} -> qsmk
      {sex race age education wt71 qsmk} -> wt82_71
    expect: not-rejected
