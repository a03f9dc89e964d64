version: 1
title: Every key of format 1
description: Made-up counts of a trial with non-compliance.
observed:
  Z: {column: invited, levels: [no, yes]}
  X:
  Y: {cut: [0.5]}
  W: {coarsened: true}
latent: [U]
c: [1, 1.5]
alpha: 0.01
tolerance: 0.1
resamples: 500
seed: 7
tests: [theorem-3.1, theorem-4.3, covariance, finner, independence, instrument]
data:
  file: [table*.csv]
  count: n
  missing: drop
  delimiter: ";"
  decimal: ","
  encoding: utf-8
hypotheses:
  instrument:
    description: The invitation acts only through treatment.
    dag: |
      Z -> X -> Y -> W
      U -> {X Y}
    expect: rejected
  direct:
    latent: [V]
    dag: [Z -> X -> Y -> W, Z -> Y, "V -> {X Y}"]
    expect: not-rejected
  apart:
    dag_file: apart.dot
    expect: rejected
ancestors: {variables: [Z, X, Y], prior: uniform, score: bdeu, ess: 2, max_parents: 2}
