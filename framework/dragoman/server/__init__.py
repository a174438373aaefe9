"""A model over HTTP: the session API and the interpreter's page. It needs the `serve` extra."""
