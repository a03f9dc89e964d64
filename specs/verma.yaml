# A first dose is given at random, and the second follows a marker alone. Frailty is unmeasured.
# Does the first dose act on recovery only through the second? No set of variables separates the
# two, so no independence can say. But once the second dose is reweighted as if it were random, the
# first should make no difference (a Verma constraint). Here it does.
title: Does the first dose act only through the second?
observed: [first_dose, marker, second_dose, recovered]
latent: [frailty]
data:
  # Made-up counts.
  counts:
    - [no, absent, no, no, 1337]
    - [no, absent, no, yes, 483]
    - [no, absent, yes, no, 417]
    - [no, absent, yes, yes, 363]
    - [no, present, no, no, 267]
    - [no, present, no, yes, 153]
    - [no, present, yes, no, 427]
    - [no, present, yes, yes, 553]
    - [yes, absent, no, no, 602]
    - [yes, absent, no, yes, 378]
    - [yes, absent, yes, no, 174]
    - [yes, absent, yes, yes, 246]
    - [yes, present, no, no, 402]
    - [yes, present, no, yes, 378]
    - [yes, present, yes, no, 574]
    - [yes, present, yes, yes, 1246]
hypotheses:
  through-the-second:
    dag: |
      first_dose -> marker -> second_dose -> recovered
      frailty -> {marker recovered}
    expect: rejected
  direct-effect:
    dag: |
      first_dose -> marker -> second_dose -> recovered
      frailty -> {marker recovered}
      first_dose -> recovered
    expect: plausible
