"""How much better a free table fits the rows than any version of the graph could."""
