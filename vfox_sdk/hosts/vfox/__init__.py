"""vfox: its dialect of Lua, its modules and hooks, and how it loads and installs."""
