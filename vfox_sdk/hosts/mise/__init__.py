"""mise: its modules and hooks on C Lua 5.1, and how it loads, resolves versions and installs."""
