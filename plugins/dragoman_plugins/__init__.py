"""The built-in plugins. They register through entry points, as any others do."""
