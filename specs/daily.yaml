title: Do adverts sell, and how?
description: Two years of a shop's simulated daily metrics.

data:
  file: data/daily.csv
  time: date

hypotheses:
  through-visits:
    description: Adverts bring visitors the next day, and the budget follows yesterday's sales.
    dag: |
      ads[t-1] -> ads
      visits[t-1] -> visits
      sales[t-1] -> ads
      ads[t-1] -> visits -> sales
      weekday -> {visits sales}
    expect: not-rejected
  no-effect:
    description: The same, but adverts do nothing.
    dag: |
      ads[t-1] -> ads
      visits[t-1] -> visits
      sales[t-1] -> ads
      visits -> sales
      weekday -> {visits sales}
    expect: rejected
