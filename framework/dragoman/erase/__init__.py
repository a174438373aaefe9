"""Erases a person from what runs and servers have written, and finds what still names them."""
