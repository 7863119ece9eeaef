"""Generate a plugin from the templates, and keep it up to date."""
