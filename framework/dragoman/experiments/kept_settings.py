"""Gives experiments the hash that their speech settings record."""

from dragoman.stored.hashes import text_hash

__all__ = ["text_hash"]
