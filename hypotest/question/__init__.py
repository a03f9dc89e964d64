"""How a graph identifies an effect, and which changes to the graph would spoil that."""
