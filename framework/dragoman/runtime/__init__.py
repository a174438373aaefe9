"""A trained model and its live sessions."""
