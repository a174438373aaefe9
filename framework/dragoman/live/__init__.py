"""Follows a dialog turn by turn, and scores its next turn."""

from dragoman.live.adapters import Unadapted, replay

__all__ = ["Unadapted", "replay"]
