"""Other tools' language models: ARPA files in and out, and KenLM's binaries in."""
