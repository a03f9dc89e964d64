# data/README.md has the columns and the credit.
title: What does a year of school add to the log of a man's wage?
data: {file: data/card.csv, missing: drop}
observed:
  lwage:
  educ:
  nearc4:
  exper:
  black:
  south:
  smsa:
  married: {type: nominal}
question: {exposure: educ, outcome: lwage}
latent: [Background, Ability]
hypotheses:
  college-nearby:
    # Ability moves both schooling and pay, so only growing up near a college identifies the effect.
    dag: |
      Background -> {black south smsa married exper} -> {educ lwage}
      {black south smsa} -> nearc4 -> educ -> lwage
      Ability -> {educ lwage}
    expect: undecided
    expect_effect: positive
  no-hidden-ability:
    dag: |
      Background -> {black south smsa married exper} -> {educ lwage}
      {black south smsa} -> nearc4 -> educ -> lwage
    expect: not-rejected
