# Is the invitation an instrument, acting on recovery only through treatment? That graph implies
# no independence, but it does limit how much recovery can change with the invitation.
# Among the untreated it changes too much.
title: Is the invitation a valid instrument?
observed: [invited, treated, recovered]
data:
  # Made-up counts.
  counts:
    - [no, no, no, 1500]
    - [no, no, yes, 500]
    - [no, yes, no, 200]
    - [no, yes, yes, 300]
    - [yes, no, no, 250]
    - [yes, no, yes, 1250]
    - [yes, yes, no, 300]
    - [yes, yes, yes, 700]
hypotheses:
  instrument:
    dag: |
      invited -> treated -> recovered
      treated <-> recovered
    expect: rejected
  direct-effect:
    dag: |
      invited -> treated -> recovered
      treated <-> recovered
      invited -> recovered
    expect: plausible
