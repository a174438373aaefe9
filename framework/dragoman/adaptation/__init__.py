"""Trains the dialog LMs: sub-domains, folds and the data that a policy learns from."""
