"""`dragoman run -m`: jobs that share stages and resume, and the comparison that they end in."""
