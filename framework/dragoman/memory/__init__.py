"""A translation memory, from the corpus's parallel turns and from TMX and XLIFF files."""
