"""Tunes how hypotheses are chosen from n-best lists, on dev dialogs."""
