# Nine tests of 301 pupils; data/README.md has the credit. The graphs are in lavaan's syntax.
title: Do the nine tests measure three abilities?
data:
  file: data/holzinger.csv
hypotheses:
  three-factors:
    dag: |
      visual  =~ x1 + x2 + x3
      textual =~ x4 + x5 + x6
      speed   =~ x7 + x8 + x9
    expect: rejected
  x9-measures-two:
    dag: |
      visual  =~ x1 + x2 + x3 + x9
      textual =~ x4 + x5 + x6
      speed   =~ x7 + x8 + x9
    expect: not-rejected
  one-factor:
    dag: ability =~ x1 + x2 + x3 + x4 + x5 + x6 + x7 + x8 + x9
    expect: rejected
  scrambled:
    dag: |
      A =~ x1 + x4 + x7
      B =~ x2 + x5 + x8
      C =~ x3 + x6 + x9
    expect: rejected
