"""Find the faults of a plugin by running its hooks, and by reading its source."""
