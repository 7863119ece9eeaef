"""What the user watches: a terminal, or the log of a CI run."""
