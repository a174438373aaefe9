"""The translation check: detection of critical errors, before anyone hears them.

Each comparison works on its own. A listed word needs a counterpart only if the other language
lists its sense too, so a language's file may be partial.
"""

from dragoman.verification.drugs import may_be_drug
from dragoman.verification.mismatch import Mismatch, explain
from dragoman.verification.quality import MAX_RISK
from dragoman.verification.similarity import Encoder, Encoding
from dragoman.verification.verifier import checked, verify

__all__ = [
    "MAX_RISK",
    "Encoder",
    "Encoding",
    "Mismatch",
    "checked",
    "explain",
    "may_be_drug",
    "verify",
]
