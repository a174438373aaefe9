"""Checks a translation against its source, before anyone hears it."""

from dragoman.verification.mismatch import Mismatch, explain
from dragoman.verification.verifier import verify

__all__ = ["Mismatch", "explain", "verify"]
