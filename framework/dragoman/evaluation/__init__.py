"""Measures of language models and of clusters."""
