"""What vfox and a plugin say to each other, and how that can fail. Nothing here does input or output."""
