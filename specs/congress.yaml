# Key votes in the US House in 1984; data/README.md has the credit.
title: Do the votes share one cause?
observed: [party, physician_fee_freeze, el_salvador_aid, aid_to_contras, mx_missile]
data:
  file: data/house-votes-1984.csv
  missing: drop  # keeps the 384 members with a recorded position on all four votes
hypotheses:
  separate-issues:
    latent: [Domestic, Foreign]
    dag: |
      Domestic -> {party physician_fee_freeze}
      Foreign -> {el_salvador_aid aid_to_contras}
      mx_missile
    expect: rejected
  one-ideology:
    # A hidden cause of any size can produce any table, so no data could reject this.
    latent: [Ideology]
    dag: Ideology -> {party physician_fee_freeze el_salvador_aid aid_to_contras mx_missile}
    expect: plausible
