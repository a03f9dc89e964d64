"""From the count table to the marginal likelihood of each variable under each parent set."""
