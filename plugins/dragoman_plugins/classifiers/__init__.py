"""Utterances to ranked concepts."""
