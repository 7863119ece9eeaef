"""Our own threads and worker processes."""
