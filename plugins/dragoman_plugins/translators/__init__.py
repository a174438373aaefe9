"""Text to n-best lists."""
