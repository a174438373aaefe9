"""A recurrent LM over the whole dialog. PyTorch trains it, and NumPy runs it."""

from dragoman_plugins.policies.recurrent.part import Recurrent

__all__ = ["Recurrent"]
