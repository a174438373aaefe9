"""A live conversation: frames of audio in; transcripts, translations and speech out."""
