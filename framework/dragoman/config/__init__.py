"""Composes a run's config with Hydra, and keeps secrets out of it."""
