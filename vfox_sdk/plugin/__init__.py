"""Loading a plugin and calling its hooks. Python callers, Lua tests and `plugin run` all come through here."""
