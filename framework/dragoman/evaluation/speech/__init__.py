"""Tunes and evaluates speech translation, by playing dialogs through sessions."""
