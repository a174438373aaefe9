"""Stores fitted objects as JSON and plain arrays, with no pickle."""

from dragoman.stored.packing import Stored

__all__ = ["Stored"]
