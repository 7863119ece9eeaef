"""Other programs: the command seam, their environment, and their processes."""
