"""A module for each task. Its `run(config, sources, earlier_model)` returns a `Result`."""
