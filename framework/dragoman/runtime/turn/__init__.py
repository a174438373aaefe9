"""One turn: the pipeline of stages that it passes, what they may ask for, and its check."""
