"""The programs that run plugins. Each is one frozen description, which its own package fills in."""
