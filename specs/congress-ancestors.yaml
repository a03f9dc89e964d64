# The exact posterior that each variable is an ancestor of each other one, beside two verdicts.
# The posterior assumes no hidden common cause, which is doubtful for votes: read it as a
# description of the dependence. data/README.md has the data's credit.
title: Which votes lead to which?
observed: [party, physician_fee_freeze, el_salvador_aid, aid_to_contras, mx_missile]
data:
  file: data/house-votes-1984.csv
  missing: drop
ancestors: true
hypotheses:
  party-line:
    dag: party -> {physician_fee_freeze el_salvador_aid aid_to_contras mx_missile}
    expect: rejected
  one-ideology:
    latent: [Ideology]
    dag: Ideology -> {party physician_fee_freeze el_salvador_aid aid_to_contras mx_missile}
    expect: plausible
