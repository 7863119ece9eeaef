"""What a plugin can touch: HTTP, commands, the environment, files and archives."""
