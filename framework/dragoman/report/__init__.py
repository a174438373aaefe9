"""Reports of an experiment's results: tables in the terminal, and one HTML page."""
