"""Inverse text normalisation: restores case, punctuation and digits to a recogniser's words."""
