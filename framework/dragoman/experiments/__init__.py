"""A module for each task. Its `run(config, sources)` returns a `Result`."""
