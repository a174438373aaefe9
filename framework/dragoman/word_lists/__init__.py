"""The built-in languages' files, a folder for each, and the languages that packages add."""

from dragoman.languages.files import added_languages

__all__ = ["added_languages"]
