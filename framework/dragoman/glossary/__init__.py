"""A glossary: terms that must be translated as given, or left alone."""
