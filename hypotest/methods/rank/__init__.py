"""The test of hidden nodes with a stated form: linear factors and latent classes."""
