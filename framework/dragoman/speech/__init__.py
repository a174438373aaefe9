"""Audio, and the processing of what a recogniser gives."""
