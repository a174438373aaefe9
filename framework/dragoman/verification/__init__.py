"""The translation check: rule-based detection of critical errors, before anyone hears them.

Each comparison is `strict` if both languages have word lists: whatever is listed then needs a
counterpart on the other side. Otherwise only a contradiction counts.
"""

from dragoman.verification.mismatch import Mismatch, explain
from dragoman.verification.verifier import verify

__all__ = ["Mismatch", "explain", "verify"]
