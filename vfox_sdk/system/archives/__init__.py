"""Read, unpack and build archives."""
