"""Caches on disk, for all of a user's runs, of what is costly to make again."""
