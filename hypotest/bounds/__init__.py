"""What a graph allows I_c to be."""
