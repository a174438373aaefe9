"""The concept translator: its concepts, their review, and the choice of a route."""
