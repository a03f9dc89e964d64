# Seven pathologists rated the same 118 slides; data/README.md has the credit.
title: How many kinds of slide are there?
data:
  file: data/carcinoma.csv
hypotheses:
  two-classes:
    dag: |
      Slide [latent, states=2]
      Slide -> {A B C D E F G}
    expect: rejected
  three-classes:
    dag: |
      Slide [latent, states=3]
      Slide -> {A B C D E F G}
    expect: not-rejected
