"""What an experiment can train. Each adds its component to the run's model."""
