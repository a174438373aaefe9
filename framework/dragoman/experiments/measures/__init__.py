"""What an experiment can measure of the model that it has trained."""
