"""The live path from audio to audio, and the tuning of its weights."""
