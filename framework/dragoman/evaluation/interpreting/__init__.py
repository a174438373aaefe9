"""Tunes and evaluates translation in both directions, by playing dialogs through sessions."""
